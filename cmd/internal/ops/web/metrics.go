package web

import "github.com/walle/walle/cmd/internal/ops/view"

func metrics(c *call) error {
	c.reply.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = c.reply.Write(view.MetricsOf(c.site).Text()) // a scraper that has gone cannot be told
	return nil
}
