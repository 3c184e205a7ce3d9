package main

import (
	"errors"

	"github.com/walle/walle/cmd/internal/agent/ecl"
)

func checkEnvelopeCommand() command {
	return command{
		name: "check-envelope", args: "FILE", summary: "check that a report is as it was when its envelope was written", json: true,
		about:   "FILE is an ECL envelope or its payload. It exits 1 if the payload has changed or cannot be\nchecked. A signed envelope needs ECL_HMAC_KEY.",
		example: "walle fix check-envelope " + ecl.EnvelopeName,
		run: func(c *call) error {
			result, err := ecl.Check(c.arg())
			for _, warning := range result.Warnings {
				note("%s", warning)
			}
			return errors.Join(err, show(c, result, func(p *page) {
				if result.OK {
					p.line("%s is unchanged: sha256 %s", *result.Payload, *result.Actual)
				}
			}))
		},
	}
}
