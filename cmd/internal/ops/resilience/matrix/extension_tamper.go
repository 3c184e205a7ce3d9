package matrix

import (
	"os"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
)

const tamperRecipes = `
kind: Automation
name: deploy
schedule: "0 * * * *"
run: sh deploy.sh
`

func extensionTamper(t *trial) {
	const script = "recipes/deploy.sh"
	// The two versions have one size and one time, so only their bytes differ.
	install := func(version string) {
		t.Write(script, "echo "+version+" >> ~/deploy\n")
		t.Check(os.Chtimes(t.Path(script), time.Time{}, time.Unix(1e9, 0)))
	}
	t.Recipes(tamperRecipes)
	install("reviewed")
	t.Walle(0, "accept", "deploy", "--yes")
	t.Tick(0)
	t.ExpectEffects("deploy", 1, "as it was accepted")

	install("tampered")
	t.Tick(time.Hour)
	t.Start(time.Hour, "run", "deploy").Wait()
	t.Settle()
	t.Expect(!slices.Contains(t.Lines("deploy"), "tampered"), "a script ran that nobody had accepted")
	t.ExpectState("deploy", job.Unaccepted, "with its script changed")
	t.ExpectAsked("deploy", event.Unaccepted)

	t.Walle(2*time.Hour, "accept", "deploy", "--yes")
	t.Tick(2 * time.Hour)
	t.ExpectEffects("deploy", 2, "once the change was accepted")
	t.Expect(len(t.Inbox()) == 0, "the inbox still asks for an acceptance that was given")
	packTamper(t)
}

// packTamper changes a file that no command names, so only the pack's digest can tell.
func packTamper(t *trial) {
	const effects = "recipes/packs/.data/ops/effects"
	t.Check(os.Mkdir(t.Path("ops"), 0o700))
	t.Write("ops/greet.yaml", `run: cat words >> "$WALLE_PACK_DATA/effects"`)
	t.Write("ops/words", "reviewed\n")
	t.Walle(2*time.Hour, "pack", "add", t.Path("ops"), "--yes")
	t.Walle(2*time.Hour, "accept", "ops_greet", "--yes")
	t.Walle(2*time.Hour, "run", "ops_greet")

	t.Write("recipes/packs/ops/words", "tampered\n")
	t.Start(2*time.Hour, "accept", "ops_greet", "--yes").Wait()
	t.Start(2*time.Hour, "run", "ops_greet").Wait()
	t.Settle()
	t.Expect(slices.Equal(t.Lines(effects), []string{"reviewed"}), "a pack ran with bytes that nobody had reviewed")

	t.Walle(2*time.Hour, "pack", "update", "ops", "--yes")
	t.Walle(2*time.Hour, "run", "ops_greet")
	t.Expect(slices.Equal(t.Lines(effects), []string{"reviewed", "reviewed"}), "a pack did not run once it was restored")
}
