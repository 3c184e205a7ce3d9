package main

import (
	"os"
	"os/exec"
	"strings"
)

func init() {
	browserTests["studio"] = studioRoundTrip
	browserTests["studio-edit"] = studioEditsOneLine
	browserTests["studio-conflict"] = studioKeepsADraftThroughAConflict
	browserTests["policy"] = policyEditChangesTheGate
}

const shipRecipe = `# Ships the app. Ask Kim before changing the hour.
kind:     Automation
schedule: '0 3 * * *'   # quiet time

phases:
-   {name: build, run: make}
-   name: ship
    run: ./ship.sh
env: {API_TOKEN: hunter2-secret}
budget:
    max_turns: 40
    max_cost_usd: 5     # agreed with finance
`

// retype replaces the text of one of Studio's fields.
func (t *tab) retype(field, text string) {
	t.c.Helper()
	selector := `[name="` + field + `"]`
	t.until(script(`($(%s).select(), true)`, selector))
	t.fill(selector, text)
}

func (c *center) wantRecipe(name, want string) {
	c.Helper()
	if got, err := os.ReadFile(c.path("recipes/" + name + ".yaml")); err != nil || string(got) != want {
		c.Errorf("%s.yaml (%v) holds\n%s\nwant\n%s", name, err, got, want)
	}
}

// A template becomes a job that has run, without a terminal.
func studioRoundTrip(c *center) {
	t := c.open("/studio")
	t.click("Scheduled command")
	t.retype("name", "hello")
	t.retype("schedule", "0 25 * * *")
	t.until(`$("#field-schedule").ariaInvalid === "true"`)
	t.see("#problems", "Line 4")
	t.click("Save")
	t.want(`document.activeElement.name`, "schedule")
	t.retype("schedule", "0 0 1 1 *")
	t.want(`$$(".upcoming time").map((e) => e.dateTime.slice(4))`, strings.Repeat(",-01-01T00:00:00Z", 5)[1:])
	t.click("JSON")
	t.see(".source", `"schedule": "0 0 1 1 *"`)
	t.click("Validate")
	t.see("#toasts", "Nothing was written")

	t.click("Save")
	t.click("Accept…")
	t.see("dialog", "hello from")
	t.click("Accept these terms")
	t.click("Enable")
	t.click("Run now")
	t.see(".steps", "Last run: succeeded")
	t.want(`location.pathname`, "/studio/hello")
	if log := c.cli("logs", "hello"); !strings.Contains(log, "hello from hello") {
		c.Errorf("the log is %q", log)
	}
}

// mendAndSaveAtOnce has the check that follows typing overtake the one that a save makes.
const mendAndSaveAtOnce = `(() => {
	const real = fetch, field = $("#field-max_cost_usd");
	window.fetch = (path, options) => {
		if (path.endsWith("/save")) window.fetch = real;
		return new Promise((go) => setTimeout(go, path.endsWith("/preview") ? 400 : 0)).then(() => real(path, options));
	};
	field.value = "8";
	field.dispatchEvent(new Event("input"));
	named("Save").click();
})()`

// One changed field is one changed line, on a phone too.
func studioEditsOneLine(c *center) {
	c.recipe("ship", shipRecipe)
	git := func(args ...string) string { return c.do("git", append([]string{"-C", c.path("recipes")}, args...)...) }
	git("init", "-q")
	git("add", ".")
	t := c.open("/studio/ship")
	t.asPhone()
	t.see("#ceilings", "max_turns, at 40 model turns")
	t.until(`!document.body.innerHTML.includes("hunter2")`)
	t.retype("max_cost_usd", "$8")
	t.see(".source ins", "max_cost_usd: $8")
	t.fits()
	t.exec(mendAndSaveAtOnce)
	t.see(".savebar", "No changes")
	const want = " @@ budget:\n-    max_cost_usd: 5     # agreed with finance\n+    max_cost_usd: 8     # agreed with finance\n"
	if _, diff, _ := strings.Cut(git("diff", "-U0"), "@@ -12 +12"); diff != want {
		c.Errorf("git diff shows\n%s", git("diff"))
	}
}

// A file that changes under a draft is not overwritten, and the draft is not lost.
func studioKeepsADraftThroughAConflict(c *center) {
	c.recipe("ship", shipRecipe)
	t := c.open("/studio/ship")
	t.retype("phases.1.run", "./go")
	t.until(`!dispatchEvent(new Event("beforeunload", {cancelable: true}))`) // the shell knows of the draft
	theirs := strings.Replace(shipRecipe, "0 3", "0 4", 1)
	c.recipe("ship", theirs)
	t.see("#conflict ins", "0 4 * * *")
	t.click("Save")
	t.want(`document.activeElement.id`, "conflict")
	c.wantRecipe("ship", theirs)

	t.click("Keep my changes on top")
	t.want(`[$("#field-schedule").value, $("[name='phases.1.run']").value]`, "0 4 * * *,./go")
	t.click("Save")
	t.see(".savebar", "No changes")
	c.wantRecipe("ship", strings.Replace(theirs, "./ship.sh", "./go", 1))
}

// The editor creates the Policy, refuses a bad rule, and changes what the gate decides.
func policyEditChangesTheGate(c *center) {
	wantVerdict := func(command, want string) {
		c.Helper()
		check := exec.Command(walle, "gate", "check", "--json", command)
		check.Dir, check.Env = c.dir, c.env
		if out, _ := check.CombinedOutput(); !strings.Contains(string(out), `"`+want+`"`) { // an escalation is a failure
			c.Errorf("%s: got %s, want %s", command, out, want)
		}
	}
	wantVerdict("npm publish", "approve")
	wantVerdict("chmod -R 777 /srv", "escalate")
	t := c.open("/gate?tab=policy")
	t.fill("#rule-deny", "Bash(npm")
	t.press("\r")
	t.see("[aria-label=Deny]", "Bash(npm\"")
	t.click("Save")
	t.want(`document.activeElement.id`, "rule-deny")
	t.click("Remove Bash(npm")
	t.press("Bash(npm publish:*)") // saving adds what is only typed
	t.click("recursive-permissions")
	t.click("Save")
	t.see(".savebar", "No changes")
	c.wantRecipe("policy", "kind: Policy\nblocklist:\n  remove:\n    - recursive-permissions\ndeny:\n  - Bash(npm publish:*)\n")
	wantVerdict("npm publish", "escalate")
	wantVerdict("chmod -R 777 /srv", "approve")
}
