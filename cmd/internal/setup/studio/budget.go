package studio

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/cmd/internal/setup/settings"
)

const wall = "max_wall_s"

// ceilings returns the five that every Automation has, as they are in force.
func (d *Draft) ceilings() recipefile.Map {
	b := d.Job.Budget
	return recipefile.Map{
		{Key: wall, Value: d.Job.Timeout.Seconds()},
		{Key: "max_runs_per_day", Value: b.MaxRunsPerDay},
		{Key: "max_model_tokens", Value: b.MaxModelTokens},
		{Key: "max_cost_usd", Value: b.MaxCostUSD},
		{Key: "max_actions", Value: b.MaxActions},
	}
}

// stated returns the job's `budget`, or else that of the Settings' defaults.
func (d *Draft) stated() *recipefile.Value {
	if own := d.doc.Get("budget"); own != nil {
		return own
	}
	return settings.Default(d.set.Settings, "budget")
}

func (d *Draft) budgetFields() map[string]field {
	all := map[string]field{"budget": {value: d.stated().Text()}}
	if d.doc.Get("budget").Is(recipefile.Scalar) {
		all["budget"] = d.field("budget")
	}
	for _, ceiling := range d.ceilings() {
		f := d.field("budget", ceiling.Key)
		if number, fractional := ceiling.Value.(float64); f.value == "" && fractional {
			f.value = strconv.FormatFloat(number, 'f', -1, 64)
		} else if f.value == "" {
			f.value = fmt.Sprint(ceiling.Value)
		}
		if ceiling.Key == wall && d.doc.Get("timeout") != nil {
			f.path = []string{"timeout"}
		}
		all[ceiling.Key] = f
	}
	return all
}

// budget changes a ceiling only in the job's own budget. A named Budget is shared, so
// the job leaves it only when the field `budget` is cleared.
func (c *change) budget() {
	if c.Job.Budget == nil {
		return
	}
	named, picked := c.changed("budget")
	if picked && named == "" {
		c.edit("budget", recipefile.Set(c.ownBudget(), "budget"))
	} else if picked {
		c.edit("budget", recipefile.Set(named, "budget"))
	}
	for _, ceiling := range c.ceilings() {
		switch value, ok := c.changed(ceiling.Key); {
		case ok && named != "":
			c.refuse(ceiling.Key, fmt.Sprintf("%s comes from the Budget %q, which other jobs may share", ceiling.Key, named),
				"change it in that Budget, or give this job ceilings of its own")
		case ok:
			c.ceiling(ceiling.Key, strings.TrimSpace(value))
		}
	}
}

// ownBudget spells out all that the named Budget gave, so that leaving it lifts no ceiling but its pool.
func (c *change) ownBudget() recipefile.Map {
	own, b := c.ceilings(), c.Job.Budget
	if c.doc.Get("timeout") != nil {
		own = own[1:]
	}
	own = append(own, recipefile.Field{Key: "max_retries", Value: b.MaxRetries})
	if b.MaxTurns > 0 {
		own = append(own, recipefile.Field{Key: "max_turns", Value: b.MaxTurns})
	}
	return own
}

func (c *change) ceiling(key, value string) {
	if key == wall && c.doc.Get("timeout") != nil { // its other spelling
		c.edit(key, recipefile.Set(value+"s", "timeout"))
		if c.doc.Get("budget", wall) == nil {
			return
		}
	}
	// A job's own budget hides the whole of the defaults', so it starts as a copy.
	if c.doc.Get("budget") == nil && c.stated() != nil {
		c.edit(key, recipefile.Set(c.ownBudget(), "budget"))
	}
	c.edit(key, recipefile.Set(typed(value), "budget", key))
}

// typed returns a number or a bool as one, and leaves any other text for the loader to judge.
func typed(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(n) < 1e15 {
		return n
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}
