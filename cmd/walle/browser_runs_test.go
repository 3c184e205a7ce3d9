package main

import (
	"encoding/json"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func init() {
	browserTests["log"] = logIsLiveAndOnlyText
	browserTests["agent"] = agentIsWatchedAndSteered
	browserTests["repair"] = repairShowsItsAttempts
	browserTests["resume"] = failedRunGoesOn
	browserTests["recovery"] = recoveryRecordsFindings
}

const markup = `<img src=x onerror="document.title='run'"><script>alert(1)</script><b>bold</b>`

// A log grows under a selection and a scroll, markup in it stays text, and its run can be cancelled.
func logIsLiveAndOnlyText(c *center) {
	c.write("recipes/markup", markup+"\n")
	c.recipe("slow", `run: cat markup; printf '\033[31mred\033[0m\n'; seq 200; until [ -e go ]; do sleep 0.05; done; echo later; sleep 120`)
	c.recipe("loud", "description: '<b>bold</b>'\nrun: cat markup >&2; exit 1")
	t := c.open("/jobs/slow")
	t.click("Run now")
	t.click("Watch it live")
	t.see("#output", markup+"\nred\n1\n")
	t.until(`$("#output").scrollTop > 0`)
	t.exec(`($("#output").scrollTo(0, 40), getSelection().setBaseAndExtent($("#output pre").firstChild, 1, $("#output pre").firstChild, 4))`)
	c.write("recipes/go", "")
	t.see("#output", "200\nlater")
	t.want(`[getSelection(), $("#output").scrollTop]`, "img,40")
	const parsed = `$$("main img, main script, main b").length`
	t.want(parsed, "0")

	t.click("Cancel run")
	t.click("Cancel the run")
	t.see(".heading", "Cancelled")

	t.goTo("/jobs/loud")
	t.click("Run now")
	t.see("#why", markup)
	t.want(parsed, "0")
	t.click("Overview")
	t.see("[data-job=loud]", markup)
	t.want(parsed, "0")

	// Of a long log, only the end is fetched.
	c.recipe("long", "run: head -c 300000 /dev/zero | tr '\\0' x | fold -w 999; echo; echo end")
	c.cli("run", "long")
	t.goTo("/runs/long.1")
	t.see("#output", "x\nend")
	t.see("#output", "Earlier output is left out")
	t.want(`Math.round($("#output pre").textContent.length / 1024)`, "256")
}

// An agent's run shows as a conversation, takes steering, and ends with its proof and usage.
func agentIsWatchedAndSteered(c *center) {
	c.write("models/opus", `echo '[claude-code:config] An old setting.'
say 'Reading <b>it</b>.'; at first; call 'echo done > report.md'; ok Finished.`)
	c.recipe("deps", "{kind: Automation, prompt: Work., models: [claude/opus], proof: [{file: report.md}]}")
	c.cli("accept", "deps", "--yes")
	t := c.open("/jobs/deps")
	t.click("Run now")
	t.click("Steer")
	t.see(".said", "Reading <b>it</b>.")
	t.until(`!$("#output").innerText.includes("An old setting.")`)
	t.click("1 start-up warning")
	t.see("#output", "An old setting.")

	t.fill("#steer", "leave v2 alone")
	t.until(`!dispatchEvent(new Event("beforeunload", {cancelable: true}))`) // it is a draft, which holds back a reload
	t.click("Pause")
	t.see(".heading", "Paused")
	t.want(`[$("#steer").value, $("#output details").open]`, "leave v2 alone,true")
	t.click("Steer")
	t.want(`$("#steer").value`, "")
	t.click("Resume")
	c.write("first", "")
	t.see(".heading", "Succeeded")
	c.wantText("what the agent heard", c.read("seen/heard"), "leave v2 alone")
	t.see(".said", "Finished.")
	t.see("[aria-label=Proof]", "Verified by walle")
	t.see(".figures", "$3.00")
	t.click("Raw stream")
	t.see("#output", `"type":"result"`)
}

func repairShowsItsAttempts(c *center) {
	c.write("app/sum", "3\n")
	c.write("app/check.sh", `grep -q 5 sum || { echo "--- FAIL: TestSum (0.00s)"; echo "    sum_test.go:9: got $(cat sum), want 5"; exit 1; }`)
	c.do("sh", "-c", `cd app && git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first &&
		walle fix --name sum --verify 'sh check.sh' --fix-hook 'echo 5 > sum'`)
	t := c.open("/runs/sum.1")
	for _, text := range []string{"Fixed", "got 3, want 5", "Kept", "Branch"} {
		t.see("[aria-label='Repair in phase 1']", text)
	}
}

// Going on from a failed run does only the phases that it did not complete.
func failedRunGoesOn(c *center) {
	c.recipe("ship", "{kind: Automation, phases: [{name: build, run: echo built >> built}, {name: send, run: test -e up}]}")
	c.cli("accept", "ship", "--yes")
	t := c.open("/jobs/ship")
	t.click("Run now")
	t.click("ship.1")
	t.see("[aria-label=Phases]", "send · unfinished")
	c.write("recipes/up", "")
	t.click("Go on from here…")
	t.click("Run what is left")
	t.click("ship.2")
	t.see(".heading", "Succeeded")
	if built := c.read("recipes/built"); built != "built\n" {
		c.Errorf("the first phase left %q, want it done once", built)
	}
}

// strand gives each of some Automations a run that was killed part of the way through.
func (c *center) strand(recipes map[string]string) {
	for name, more := range recipes {
		c.recipe(name, "kind: Automation\nschedule: every 2h\ncatch_up: 1d\nrun: echo sending; kill -9 $$\n"+more)
	}
	c.ago(3*time.Hour, "accept", "--all", "--yes")
	c.ago(3*time.Hour, "tick")
	c.cli("tick")
}

// review returns the word on a job's latest run.
func (c *center) review(name string) view.Review {
	var all view.Runs
	c.check(json.Unmarshal([]byte(c.cli("runs", name, "--json")), &all))
	return view.Or(all.Runs[0].Review)
}

// Reconciling takes a note and lifts a hold. Marking as reviewed asks nothing, and is for one run.
func recoveryRecordsFindings(c *center) {
	c.strand(map[string]string{"pay": "if_interrupted: hold", "mail": ""})
	t := c.open("/recovery")
	const waiting = `$$("main section h2 a").map((a) => a.textContent).sort()`
	t.see("[aria-label='pay.1']", "Holding its job")
	t.until(`$(".findings a[href='/runs/pay.1']") && !/\dT\d/.test($(".findings").innerText)`)
	t.click("Mark reviewed: mail.2")
	t.want(waiting, "mail.1,pay.1")

	t.click("Reconcile pay.1")
	t.click("It did nothing")
	t.fill("[name=note]", "no charge")
	c.check(os.Remove(c.path("recipes/pay.yaml")))
	c.recipe("paid", "kind: Automation\nrun: exit 0")
	c.cli("tick")
	t.see("#inbox", "paid")
	t.press(" was made")
	t.click("Record finding")
	t.want(waiting, "mail.1")
	if got := c.review("pay"); view.Or(got.Resolution) != run.NotFired || view.Or(got.Note) != "no charge was made" {
		c.Errorf("pay.1 was reconciled as %q, with the note %q", view.Or(got.Resolution), view.Or(got.Note))
	}

	t.click("Open automation")
	t.click("Mark reviewed: mail.1")
	t.want(`$$("#history td").filter((e) => e.innerText.includes("(reviewed)")).length`, "2")
	t.click("Recovery")
	t.see("main", "No run waits for you")
	c.write("state/inbox/torn.json", "{")
	t.see("#unread", "torn.json")
}
