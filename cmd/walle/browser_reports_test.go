package main

import (
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/warden"
)

func init() {
	browserTests["memory"] = claimsMoveBetweenStates
	browserTests["limits"] = limitsStandBesideUsage
	browserTests["gate"] = gateShowsItsGrounds
	browserTests["contrast"] = textStandsOutInLightAndDark
	browserTests["phone"] = everyPageFitsAPhone
}

func (c *center) claim(cause string) {
	_, err := memory.Propose(c.ledger(), memory.Claim{Project: c.dir, Category: "LOGIC_ERROR", RootCause: cause})
	c.check(err)
}

// judge has the gate decide on a command, which is never run.
func (c *center) judge(command string) {
	hook := exec.Command(walle, "gate", "hook")
	hook.Dir, hook.Env = c.dir, c.env
	hook.Stdin = strings.NewReader(script(`{"hook_event_name": "PreToolUse", "cwd": %s, "tool_name": "Bash", "tool_input": {"command": %s}}`, c.dir, command))
	c.check(hook.Run())
}

func claimsMoveBetweenStates(c *center) {
	c.claim("The cache key left out the locale.")
	t := c.open("/memory")
	const counts = `$$(".segments .number").map((e) => e.textContent)`
	t.want(counts, "1,0,0,0")
	t.click("Attest…")
	t.fill("[name=note]", "seen twice")
	t.click("Attest")
	t.want(counts, "0,0,1,0")
	t.click("Attested")
	t.see("main section", "seen twice")
	t.click("Reject…")
	t.click("Reject")
	t.want(counts, "0,0,0,1")
}

// Budgets show what is unknown as unknown, and permissions go by surface and target.
func limitsStandBesideUsage(c *center) {
	c.recipe("ship", "kind: Automation\nrun: exit 0\nbudget: {max_runs_per_day: 4, max_cost_usd: 2}\npermissions: {network: [example.com]}")
	c.recipe("tidy", "run: exit 0")
	c.cli("accept", "ship", "--yes")
	c.cli("run", "ship")
	t := c.open("/budgets")
	t.see("[data-column='Runs in 24h']", "1 of 4")
	t.see("[data-column=Cost]", "no model")

	t.click("Permissions")
	const rows = `$$("tbody tr").map((row) => row.innerText.trim().replace(/\s+/g, " ")).join("|")`
	t.want(rows, "Write anywhere Unconfined ship tidy|Network example.com Declared, not enforced ship")
	t.click("Network")
	t.want(rows, "Network example.com Declared, not enforced ship")
}

func gateShowsItsGrounds(c *center) {
	c.recipe("policy", `{kind: Policy, deny: ["Bash(npm publish:*)"], blocklist: {add: ["Bash(terraform destroy:*)"]}}`)
	c.judge("npm publish")
	c.judge("ls")
	c.check(warden.Learn(c.ledger(), "Bash(make docs)", "approved by hand"))
	c.check(learned.Warnings(c.ledger()).Put("0123456789ab", func(w *learned.Warning, now time.Time) {
		*w = learned.Warning{ID: "0123456789ab", Stage: learned.Validation, Message: "the rule was too wide", Count: 1, FirstAt: now, LastAt: now}
	}))
	c.check(learned.Rescues(c.ledger()).Put("ba9876543210", func(r *learned.Rescue, now time.Time) {
		*r = learned.Rescue{Fingerprint: "ba9876543210", Provider: "claude", Command: "make odd", Seen: 1, Outcome: learned.Approved, Diagnosis: learned.ParserBug, LastAt: now}
	}))
	t := c.open("/gate")
	t.want(`$$("tbody tr").map((row) => row.querySelector(".chip").textContent + " " + row.querySelector("code").textContent)`, "Approved Bash ls,Escalated Bash npm publish")
	t.see(".notice", "The rule was too wide")
	t.click("Dismiss")
	t.until(`!$(".notice")`)

	t.click("Rules and blocklist")
	t.see("[aria-label=Rules]", "Bash(npm publish:*)")
	t.see("[aria-label=Blocklist]", "Bash(terraform destroy:*)")
	t.click("Learned")
	t.see("tbody", "Bash(make docs)")
	t.click("Remove…")
	t.click("Remove the rule")
	t.see("main", "Nothing is learned yet")
	t.click("Rescues")
	t.see("tbody", "make odd\n\nclaude · Parser bug")
}

// faintColours lists the text colours that fall short of WCAG's 4.5 to 1 on some background.
const faintColours = `(() => {
	const light = (token) => {
		document.body.style.color = "var(--" + token + ")";
		const [r, g, b] = getComputedStyle(document.body).color.match(/\d+/g).map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const faint = ["ink", "ink-soft", "ink-faint", "good", "warn", "bad", "info"].filter((text) =>
		["canvas", "surface", "sunken"].some((ground) => Math.max(light(text) / light(ground), light(ground) / light(text)) < 4.5));
	return (light("canvas") > 0.5 ? "light" : "dark") + faint;
})()`

func textStandsOutInLightAndDark(c *center) {
	t := c.open("/")
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		_, err := chromedp.Call(t.ctx, emulation.SetEmulatedMedia, media)
		c.check(err)
		t.want(faintColours, scheme)
	}
}

// Long names and unbroken output make no page wider than a phone.
func everyPageFitsAPhone(c *center) {
	name, word := "a_job_whose_name_is_much_too_long_for_one_line_of_a_phone", strings.Repeat("w", 200)
	c.recipe("loud", "schedule: every 1m\ndescription: "+word+"\nrun: echo "+word+"; exit 1")
	c.strand(map[string]string{name: "permissions: {network: [" + word + ".example]}"})
	c.recipe("new", "kind: Automation\nrun: echo "+word)
	c.claim(word)
	c.judge("echo " + word)
	t := c.open("/")
	t.asPhone()
	for _, path := range []string{
		"/", "/jobs/loud", "/jobs/" + name, "/runs/loud.1", "/runs/" + name + ".1", "/recovery",
		"/memory", "/budgets", "/permissions", "/gate", "/gate?tab=policy", "/jobs/new",
	} {
		t.goTo(path)
		t.until(`$("h1")`)
		t.fits()
	}
	t.click("Accept…")
	t.see("dialog", word)
	t.fits()
}
