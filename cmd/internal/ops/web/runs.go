package web

import (
	"strings"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state/live"
)

func (c *call) run() (run.Run, error) {
	r, _, err := c.site.Find(c.PathValue("id"))
	return r, err
}

func incident(c *call) (view.Incident, error) { return view.IncidentOf(c.site, c.PathValue("id")) }

func logPart(c *call) (view.LogPart, error) {
	offset, err := c.number("offset", 0)
	if err != nil {
		return view.LogPart{}, err
	}
	r, err := c.run()
	if err != nil {
		return view.LogPart{}, err
	}
	return view.LogPartOf(c.site, r, offset)
}

func conversation(c *call) (view.Conversation, error) {
	r, err := c.run()
	if err != nil {
		return view.Conversation{}, err
	}
	return view.ConversationOf(c.site, r)
}

func rawLog(c *call) error {
	r, err := c.run()
	if err != nil {
		return err
	}
	text, err := view.Log(c.site, r)
	if where := view.LogElsewhere(c.site, r); where != nil {
		text = append([]byte("[walle: "+*where+"]\n"), text...)
	}
	if err == nil {
		c.reply.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = c.reply.Write(text)
	}
	return err
}

func cancelRun(c *call) (view.Runs, error) { return cancel(c, c.PathValue("id")) }

func steer(c *call) (view.Signalled, error) {
	var body struct {
		Text     string `json:"text"`
		FollowUp bool   `json:"follow_up"`
	}
	switch err := c.decode(&body); {
	case err != nil:
		return view.Signalled{}, err
	case strings.TrimSpace(body.Text) == "":
		return view.Signalled{}, site.Usagef("text must say what to tell the agent")
	case body.FollowUp:
		return send(c, live.Command{Kind: live.FollowUp, Text: body.Text})
	}
	return send(c, live.Command{Kind: live.Steer, Text: body.Text})
}

func signal(kind live.Kind) func(*call) (view.Signalled, error) {
	return func(c *call) (view.Signalled, error) { return send(c, live.Command{Kind: kind}) }
}

func send(c *call, command live.Command) (view.Signalled, error) {
	id, err := action.Send(c.site, c.PathValue("id"), command)
	return view.Signalled{Run: id, Sent: command.Kind}, err
}

func reconcile(c *call) (view.Incident, error) {
	var body struct {
		Resolution run.Resolution `json:"resolution"`
		Note       string         `json:"note"`
	}
	if err := c.decode(&body); err != nil {
		return view.Incident{}, err
	}
	if err := action.Reconcile(c.site, c.PathValue("id"), body.Resolution, body.Note); err != nil {
		return view.Incident{}, err
	}
	return incident(c)
}

func reviewRun(c *call) (view.Incident, error) {
	var body struct {
		ID string `json:"execution_id"`
	}
	if err := c.decode(&body); err != nil {
		return view.Incident{}, err
	}
	if _, _, isRun := run.ParseID(body.ID); !isRun {
		return view.Incident{}, site.Usagef("execution_id must be a run's id, such as deploy.12")
	}
	if err := action.Review(c.site, body.ID); err != nil {
		return view.Incident{}, err
	}
	return view.IncidentOf(c.site, body.ID)
}

func reviewItem(c *call) (view.Inbox, error) {
	var body struct {
		ID string `json:"id"`
	}
	if err := c.decode(&body); err != nil {
		return view.Inbox{}, err
	}
	if body.ID == "" || strings.Contains(body.ID, "/") || body.ID[0] == '.' {
		return view.Inbox{}, site.Usagef("id must be that of an item in the inbox")
	}
	if err := action.Review(c.site, body.ID); err != nil {
		return view.Inbox{}, err
	}
	return readable(c, view.InboxOf), nil
}
