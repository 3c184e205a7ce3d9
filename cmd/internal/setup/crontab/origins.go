package crontab

import (
	"fmt"
	"strings"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/internal/textfile"
	"github.com/walle/walle/spec"
)

// origins holds, for the text of a line, the jobs that were made from such a line.
type origins map[string][]*spec.Job

func originsOf(set *spec.Set) origins {
	made := origins{}
	for _, j := range set.Jobs {
		if file, _ := openImported(j.File); file != nil { // the loader has reported one that cannot be read
			if text := originOf(file, j); text != "" {
				made[text] = append(made[text], j)
			}
		}
	}
	return made
}

// openImported reads a recipe file as the loader does. It returns nil for one that holds no imported job.
func openImported(path string) (*recipefile.File, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	} else if !strings.Contains(text, originKey) {
		return nil, nil
	}
	return recipefile.New(path, text), nil
}

func originOf(file *recipefile.File, j *spec.Job) string {
	doc, err := file.At(j.Line)
	if err != nil {
		return ""
	}
	return doc.Get(originKey).Text()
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
