package crontab

import (
	"path/filepath"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

// origins holds, for the text of a line, the jobs that were made from such a line.
type origins map[string][]*spec.Job

func originsOf(set *spec.Set) origins {
	made := origins{}
	for _, j := range set.Jobs {
		file, err := recipefile.Open(filepath.Dir(j.File), j.File)
		if err != nil {
			continue // no import wrote it
		}
		if doc, err := file.At(j.Line); err == nil {
			if text := doc.Get(originKey).Text(); text != "" {
				made[text] = append(made[text], j)
			}
		}
	}
	return made
}

// take gives each job out once, so that a line written twice is two jobs.
func (made origins) take(e entry) *spec.Job {
	jobs := made[e.text]
	if len(jobs) == 0 {
		return nil
	}
	made[e.text] = jobs[1:]
	return jobs[0]
}
