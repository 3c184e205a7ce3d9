package channel

import (
	"context"
	"net/http"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// toGeneric sends the request that shoutrrr would, which takes a 3xx answer, or
// whatever page a redirect leads to, for success.
func toGeneric(s *generic.Service) sender {
	return func(ctx context.Context, m Message) error {
		c, target := s.Config, s.Config.WebhookURL()
		text, contentType := m.Text, c.ContentType
		if c.Template == "" {
			text, contentType = titled(m), "text/plain"
		}
		body, err := s.GetPayload(c, types.Params{
			c.TitleKey:   oneLine(m.Title, maxTitle),
			c.MessageKey: dialectOf(serviceAt(target)).fit(text),
		})
		if err != nil {
			return err
		}
		header := http.Header{"Content-Type": {contentType}, "Accept": {contentType}}
		for key, values := range c.GetURL().Query() {
			if name, ok := strings.CutPrefix(key, "@"); ok {
				header.Set(name, values[0])
			}
		}
		_, err = request(ctx, c.RequestMethod, target.String(), header, body)
		return err
	}
}
