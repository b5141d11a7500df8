//go:build linux

package cmd_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// Each slow request lasts longer than the 5 seconds for which nothing may move. They all
// run at once, since they only wait.
func TestSlowDatabase(t *testing.T) {
	t.Parallel()
	_, address := startMongo(t)
	folder, game := t.TempDir(), otherClient(t, "mongodb://"+address)
	insert(t, game, "big", "Big", `{"_id": 1, "Text": "`+strings.Repeat("x", 1<<20)+`"}`)
	insert(t, game, "big", "Small", `{"_id": 1, "Name": "Ann"}`)
	for i := range 20 {
		insert(t, game, "many", fmt.Sprint("Type", 10+i), `{"_id": 1}`)
	}
	connect := func(link *proxy, path string) string { return "db connect mongodb://" + link.to(t, address) + path }
	begin := func(lines ...string) *process { return start(t, folder, "etctl", run(lines...)...) }
	const megabit, slowQuery = 125_000, `db list Small --filter {$where: "sleep(7000) || true"}`

	working := map[string]*process{
		"restored Big": begin(connect(&proxy{bytesPerSecond: megabit}, "/big"), "db restore Big 1"),
		"saved Upload": begin(connect(&proxy{bytesPerSecond: megabit}, "/big"), "type Upload s=x", "new Upload --as u", "eval u.s = 'x' * 1000000", "db save u"),
		"│ Type29 ":    begin(connect(&proxy{latency: 150 * time.Millisecond}, "/many"), "db list"),
		`Name="Ann"`:   begin(connect(&proxy{}, "/big"), slowQuery),
	}
	limited := begin(connect(&proxy{bytesPerSecond: megabit}, "/big?timeoutMS=2000"), "db restore Big 1")

	forgetful := &proxy{}
	stuck, patient := start(t, folder, "etctl", "run", "-"), start(t, folder, "etctl", "run", "-")
	stuck.send(connect(forgetful, "/big") + "\necho ready\n")
	patient.send(connect(forgetful, "/big?timeoutMS=0") + "\necho ready\n")
	stuck.await(t, "ready\n")
	patient.await(t, "ready\n")
	forgetful.loseConnections()
	stuck.send("expect error 'is stuck, although the server answers' db list Small\ndb list Small\nquit\n")
	patient.send("db list Small\n")

	t.Run("progress shows at a terminal, and Ctrl-C ends the wait", func(t *testing.T) {
		p := onTerminal(t, folder, nil)
		p.enter(t, connect(&proxy{}, "/big")+"\r", "connected to")
		p.enter(t, strings.Replace(slowQuery, "7000", "50000", 1)+"\r", "waiting for MongoDB")
		p.send(ctrlC)
		p.await(t, "interrupted")
		p.enter(t, "db list Small\r", "Ann")
	})
	for output, p := range working {
		p.wantExit(t, 0)
		p.await(t, output)
	}
	limited.wantExit(t, 1)
	limited.await(t, "took longer than the URI's timeoutMS=2000")
	stuck.wantExit(t, 0)
	stuck.await(t, `Name="Ann"`)
	must(0, patient.Process.Signal(os.Interrupt))
	patient.await(t, "interrupted")
}
