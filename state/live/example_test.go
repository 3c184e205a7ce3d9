package live_test

import (
	"fmt"
	"log"
	"os"

	"github.com/walle/walle/state"
	"github.com/walle/walle/state/live"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "state")
	check(err)
	defer os.RemoveAll(dir)
	supervisor := live.New(state.Open(dir))

	// The worker opens a session.
	session, err := supervisor.Open("deps.12")
	check(err)

	// Any process with the same store can then reach it.
	check(supervisor.Send("deps.12", live.Command{Kind: live.Steer, Text: "leave the tests alone"}))
	check(supervisor.Send("deps.12", live.Command{Kind: live.Pause}))

	// The worker finds out at its next heartbeat.
	status, err := session.Beat()
	check(err)
	texts, err := session.Take(live.Steer)
	check(err)
	fmt.Println(status.Paused, texts)

	check(session.Close())
	fmt.Println(supervisor.Send("deps.12", live.Command{Kind: live.Resume}))
	// Output:
	// true [leave the tests alone]
	// no worker is live on deps.12
}
