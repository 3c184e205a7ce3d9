package mask

import "net/url"

// URL leaves out the parts of a URL where credentials are put. Of one that cannot be
// read it shows nothing, as there is no telling which part that is.
func URL(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" && u.Scheme != "file" {
		return "(invalid URL)"
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}
