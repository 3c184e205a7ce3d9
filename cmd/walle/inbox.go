package main

import (
	"errors"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func inboxCommand() command {
	return command{
		name: "inbox", summary: "list all that waits for a person", json: true,
		about:   "A condition, such as needs_setup, leaves when it is no longer true. An incident, such as a\nNeeds You run, stays until it is reviewed or reconciled, whatever happens later.",
		example: "walle inbox",
		run:     onSite(listInbox),
		subs: []command{{
			name: "review", args: "ID", summary: "acknowledge one incident, and change nothing else", json: true,
			example: "walle inbox review deploy.12",
			run: onSite(func(c *call, s *site.Site) error {
				if err := action.Review(s, c.arg()); err != nil {
					return err
				}
				v, err := view.InboxOf(s)
				return errors.Join(err, show(c, v, func(p *page) {
					p.line("%s is reviewed; %s left in the inbox", c.arg(), words.Count(len(v.Items), "item"))
				}))
			}),
		}},
	}
}

func listInbox(c *call, s *site.Site) error {
	v, err := view.InboxOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Items) == 0 && err == nil {
			p.line("Nothing waits for you.")
		}
		for i, item := range v.Items {
			if i > 0 {
				p.line("")
			}
			p.line("%s  %s, for %s", item.ID, word(p, item.Type), words.About(s.Clock.Now().Sub(item.Since.Time)))
			if p.line("  %s", words.Indent(item.Message, "  ")); item.Next != nil {
				p.line("  next: %s", *item.Next)
			}
		}
	}))
}
