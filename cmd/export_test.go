package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportStandsAloneAndWritesNothing(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	must(0, os.Mkdir(filepath.Join(folder, "lib"), 0o700))
	write(folder, "lib/util.star", "NOTE = \"\"\"two  \r\n\tlines\"\"\" # it's \"odd\r\n")
	write(folder, "buff.star", "load(\"lib\\\\util.star\", \"NOTE\")\n\nentity(\"Reconnect\", fields = {\"Tries\": 0, \"Note\": NOTE})\n")
	p := start(t, folder, "etctl", "run", "-")
	p.send("load buff.star\non Reconnect update: @1.Tries += 1\nnew Reconnect --as r\ntick\nsave r r.json\necho saved\n")
	p.await(t, "saved\n")
	edited := strings.Replace(read(folder, "r.json"), `"$numberInt":"1"`, `"$numberInt":"50"`, 1)
	write(folder, "r.json", edited)
	p.send("scene m\nrestore r.json m --as again\nrestore " + recording("et6-unit.bson") + " m\ntick\nexport bug.et\nquit\n")
	p.wantExit(t, 0)

	export := read(folder, "bug.et")
	if !strings.Contains(export, "on Reconnect update: @1.Tries += 1\n") || !strings.Contains(export, `| entity("Reconnect"`) {
		t.Errorf("the export is:\n%s", export)
	}
	write(elsewhere, "bug.et", export)
	const same = `expect (r.Tries, again.Tries, r.Note, len(find("Item"))) == (3, 50, "two  \n\tlines", 5)`
	for _, in := range []string{folder, elsewhere} {
		etctl(in, "run", "--strict", "bug.et", "-e", same).want(t, 0)
	}
	if read(folder, "r.json") != edited || len(must(os.ReadDir(elsewhere))) != 1 {
		t.Error("running the export has written a file")
	}

	// Once it has run, the files on disk count again.
	write(folder, "buff.star", `entity("Reconnect", fields = {"Fixed": True})`)
	etctl(folder, "run", "bug.et", "-e", "reload", "-e", "expect r.Fixed").want(t, 0)
}

func TestNoMessageQuotesAMisplacedURI(t *testing.T) {
	const uri = "mongodb://bob:s3cr3t@127.0.0.1:1/ET"
	for _, args := range [][]string{
		{uri}, {"inspect", uri}, {"run", uri}, run("restore " + uri), run("db list " + uri), run("export ETCTL_MONGO_URI=" + uri), run("db list -p s3cr3t"),
		run("db " + uri), run("db connect" + uri),
		run("connect " + uri), run(`"` + uri + `"`), run("db connect bob:s3cr3t@127.0.0.1:1"),
	} {
		if o := etctl(t.TempDir(), args...); o.status == 0 || strings.Contains(o.String(), "s3cr3t") {
			t.Errorf("%q gives %v", args, o)
		}
	}
	etctl(t.TempDir(), run("db connect mongodb:/x")...).want(t, 1, "mongodb://USER:PASSWORD@HOST:PORT/DATABASE, with any space or :/?#[]@% in")
}
