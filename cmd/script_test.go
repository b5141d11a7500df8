package cmd_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Setenv("DOCS", recording(""))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARG... runs etctl, and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := statusOf(ts.Exec("etctl", args[1:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("the status is %d", got)
				}
			},
			// unhex FILE HEX writes a file that is not text.
			"unhex": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), must(hex.DecodeString(args[1])), 0o600))
			},
			// isjson FILE checks that a file is one JSON value.
			"isjson": func(ts *testscript.TestScript, _ bool, args []string) {
				if !json.Valid([]byte(ts.ReadFile(args[0]))) {
					ts.Fatalf("%s is not JSON", args[0])
				}
			},
		},
	})
}
