package studio

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/recipes"
)

//go:embed templates
var ownTemplates embed.FS

// A Template is a recipe to start from.
type Template struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	About string `json:"about"`
}

// Templates lists them, the plainest first.
func Templates() []Template {
	return []Template{
		{"command", "Scheduled command", "A command on a schedule, in a fresh folder and within a budget."},
		{"agent", "Agent task", "A prompt for a model, in a git worktree. It counts as done only on proof."},
		{"watch", "Watch a file or page", "Runs once each time that something appears, changes or starts to match."},
		{"record-event", "Webhook", "Runs once for each event that is handed in, and drops duplicates."},
		{"publish-report", "Build, then publish", "Two phases. The first may be repeated; the second happens at most once."},
		{"disk-space", "Monitor", "A check that alerts when it fails, and is never given up on."},
	}
}

// file returns the template as a new file at path. It is switched off, so that saving starts nothing.
func (t Template) file(path string) (*recipefile.File, error) {
	data, err := fs.ReadFile(ownTemplates, "templates/"+t.ID+".yaml")
	if err != nil {
		if data, err = fs.ReadFile(recipes.Examples(), t.ID+".yaml"); err != nil {
			return nil, err
		}
	}
	text := string(data)
	for strings.HasPrefix(text, "#") { // an example's heading speaks of it by its own name
		_, text, _ = strings.Cut(text, "\n")
	}
	f := recipefile.New(path, text)
	doc, err := f.At(1)
	if err != nil {
		return nil, err
	}
	edits := []recipefile.Edit{recipefile.Set(false, "enabled").After("description")}
	if doc.Get("budget").Is(recipefile.Scalar) { // this folder may have no Budget of that name
		edits = append(edits, recipefile.Remove("budget"))
	}
	return f, doc.Overlay(edits...)
}
