package matrix

import "time"

const raceRecipes = `
name: nightly
schedule: "0 3 * * *"
run: echo "$WALLE_SLOT" >> ~/nightly
`

func tickRace(t *trial) {
	const slot = 3 * time.Hour
	t.Recipes(raceRecipes)
	t.Race(slot, 20)
	t.Tick(slot + 40*time.Second)
	t.ExpectEffects("nightly", 1, "after 21 ticks in one slot")
}
