package command

import (
	"cmp"
	"testing"
)

func TestHistoryHidesSecretsAndNothingElse(t *testing.T) {
	for line, want := range map[string]string{
		"db connect mongodb://bob:s3cr3t@host/ET # live":       "db connect mongodb://bob:***@host/ET",
		`DB Connect "mongodb://host/ET"`:                       "DB Connect mongodb://host/ET",
		"db connect mongodb://host/ET -u admin -p s3cr3t":      "db connect ***",
		"db connect mongodb：／／bob:s3cr3t＠host":                 "db connect ***",
		"expect error x db connect mongodb://bob:s3cr3t@host":  "expect error x db connect mongodb://bob:***@host",
		"db conect mongodb://bob:s3cr3t@host":                  "db conect mongodb://bob:***@host",
		"db list mongodb://bob:s3cr3t@host":                    "db list mongodb://bob:***@host",
		"conect bob:s3cr3t@host":                               "conect ***",
		"mongosh --host h -p s3cr3t":                           "mongosh ***",
		"mongodb://bob:s3cr3t@host":                            "mongodb://bob:***@host",
		"# db connect mongodb://bob:s3cr3t@host":               "***",
		"db restore Unit 7 -u admin -p s3cr3t":                 "db restore Unit 7 -u admin ***",
		"db list --uri=mongodb://bob:s3cr3t@host":              "db list ***",
		"export ETCTL_MONGO_URI=mongodb://bob:s3cr3t@host":     "export ***",
		"# test the reconnect bug":                             "",
		"onn Reconnect update: @1.Tries += 1":                  "",
		"db connect":                                           "",
		"on Reconnect update: @1.Tries += 1":                   "",
		`subscribe Disconnect: print("mongo://a:b", @2, "?x")`: "",
		"onn Unit update: @1.n += 1":                           "",
		"set hero Mail=a:b@c":                                  "",
	} {
		if got := ForHistory(line); got != cmp.Or(want, line) {
			t.Errorf("%s became %s", line, got)
		}
	}
}
