//go:build linux

package cmd_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// lacks checks that the output holds none of the texts.
func (o outcome) lacks(t *testing.T, texts ...string) {
	t.Helper()
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(o.stdout+o.stderr, text) }) {
		t.Fatalf("want none of %q, got %v", texts, o)
	}
}

func TestFindingWhatETStored(t *testing.T) {
	t.Parallel()
	_, address := startMongo(t)
	folder, stockURI := t.TempDir(), "mongodb://"+address
	game := otherClient(t, stockURI)
	stock := func(lines ...string) outcome {
		return etctl(folder, each(run("db connect "+stockURI), lines...)...)
	}
	zone := func(lines ...string) outcome { return stock(append([]string{"db use ET1"}, lines...)...) }

	t.Run("a URI without a database", func(t *testing.T) {
		saveNew := []string{"type Mail", "new Mail --id 1", "db save @1"}
		stock(append(saveNew, "db use")...).want(t, 0, "the server shows none, so ET is in use", "│ ET       │ True")
		insert(t, game, "ET1", "Unit", `{"_id": 1, "Name": "Ann"}`)
		stock("type Mail", "new Mail --id 2", "db save @1", "db list Mail").want(t, 0, "warning: the URI names no database, so ET is in use, of ET, ET1")
		stock("db use ET", "db list").want(t, 0, "│ Mail       │         2")

		administer(t, game, "ET", `{"dropDatabase": 1}`)
		stock("db list").want(t, 0, "which has 1 database: ET1", "db use ET1", "│ ET1 ").lacks(t, "admin", "local")
		stock(saveNew...).want(t, 1, "the URI names no database", "db use ET1")
		stock("db restore Unit 1").want(t, 1, "db use ET1")
		stock("db use ET2").want(t, 0, "ET2 does not exist until", `did you mean "ET1"?`)
		stock("db use a.b").want(t, 1, "the name of a database")

		c := exec.Command("etctl", run("expect error 'db use ET1' db list Unit", "db use ET1", "db list Unit")...)
		c.Env = append(c.Environ(), "ETCTL_MONGO_URI="+stockURI)
		if out, err := c.CombinedOutput(); err != nil || !strings.Contains(string(out), `Name="Ann"`) {
			t.Errorf("with the variable: %v\n%s", err, out)
		}
	})
	t.Run("a collection in any namespace", func(t *testing.T) {
		insert(t, game, "ET1", "ET.Server.Account", `{"_id": 7, "Level": 1}`)
		insert(t, game, "ET1", "ET.Server.BankAccount", `{"_id": 7}`)
		zone("db list Account", "db restore Account 7 --as a", "set a Level=2", "db save a", "new Account Level=9 --id 8 --as b", "db save b").
			want(t, 0, "from collection ET.Server.Account", "to collection ET.Server.Account with Id 7", "to collection ET.Server.Account with Id 8")
		zone("db list Acount").want(t, 0, `did you mean "Account"?`)
		zone("db restore Acount 7").want(t, 1, `did you mean "Account"?`)

		// Going back asks the server nothing, so a collection that has appeared since does not matter.
		session := start(t, folder, "etctl", "run", "-")
		session.send("db connect " + stockURI + "/ET1\ndb restore Account 7 --as a\ndb diff a\ntick\necho read\n")
		session.await(t, "read\n")
		insert(t, game, "ET1", "Account", `{"_id": 7, "Level": 50}`)
		session.send("goto 0\nexpect a.Level == 2\ndb save a\nexport found.et\nquit\n")
		session.await(t, "to collection ET.Server.Account")
		session.wantExit(t, 0)
		etctl(folder, "run", "found.et", "-e", "expect a.Level == 2").want(t, 0)

		for _, ambiguous := range []string{"db list Account", "db restore Account 7", "db save @1", "db diff @1"} {
			zone("type Account", "new Account", ambiguous).want(t, 1, "2 collections may hold Account: Account, ET.Server.Account", "--collection")
		}
		zone("db restore ET.Server.Account 8 --as b", "expect b.type == 'Account' and b.Level == 9").want(t, 0)
		zone("type Account", "new Account", "db save @1 --collection ET.Server.Account", "db save @1").want(t, 0)
	})
	t.Run("filters", func(t *testing.T) {
		insert(t, game, "ET1", "Role",
			`{"_id": 3797762846520049665, "Name": "小明", "Level": 5, "Seen": {"$date": "2027-01-02T00:00:00Z"}}`,
			`{"_id": 3797762846520049666, "Name": "O'Brien", "Level": 20, "C": [{"_t": "Bag", "Capacity": 40}]}`,
			`{"_id": 3, "Name": "$Level", "Level": "5"}`)
		names := []string{`"小明"`, `"O'Brien"`, `"$Level"`}
		for filter, match := range map[string]int{
			`{_id: 3797762846520049665}`: 0, `{_id: Long("3797762846520049666")}`: 1, `{ Name: '小明' }`: 0, `{Name: "O'Brien"}`: 1,
			`{Name: "$Level"}`: 2, `{Level: "5"}`: 2, `{Level: {$gt: 5}}`: 1, `{Name: /^o/i}`: 1, `{Name: {$regex: "^o", $options: "i"}}`: 1,
			`{Name: {$regex: /^O/}}`: 1, `{"C.Capacity": 40}`: 1, `{Level: {$type: "string"}}`: 2, `{Level: {$type: 2}}`: 2,
			`{Seen: {$gte: ISODate("2027-01-01")}}`: 0, `'{$or: [{Level: 5}, {Level: {$in: [6, 7]}}]}'`: 0, `"{Name: /O'B/}"`: 1,
		} {
			zone("db list Role --filter "+filter+" --limit 5").want(t, 0, names[match]).lacks(t, slices.Delete(slices.Clone(names), match, match+1)...)
		}
		zone("db list Role --filter {Level: 6}").want(t, 0, "has no documents that match")
		zone("db list Role --filter {Id: 3}").want(t, 0, "Id is stored as _id")
		for filter, message := range map[string]string{
			`'{Level: 5'`: "a bracket or a quote is not closed", `{$expr: {$foo: 1}}`: "MongoDB refuses the filter",
			`Level=5`: "one document in braces", `'{} {}'`: "one document in braces", `{Name: Ann}`: `the filter cannot be read: unexpected word "Ann"`,
			`{Name: {$regex: "("}}`: "MongoDB refuses the filter",
			`{Level: {$gtt: 5}}`:    "MongoDB refuses the filter: unknown operator: $gtt", `{_id: 99999999999999999999}`: "beyond int64",
		} {
			zone("db list Role --filter "+filter).want(t, 1, message)
		}
		zone("db list --filter {}").want(t, 1, "--filter needs a TYPE")
	})
	t.Run("db diff", func(t *testing.T) {
		restore := "db restore Unit " + unitID + " --as u"
		zone("restore "+recording("et6-unit.bson")+" --as u", "db diff u", "db save u", "db diff u").want(t, 0, "│ added ", "has no document with Id", "no differences")
		zone(restore, "set u Name=Bob", "child u/BagComponent Item ConfigId=5 --id 99", "db diff u --format csv").
			want(t, 0, "changed,Unit,"+unitID+",Name,小明,Bob", "added,Item,99").lacks(t, "refused")
		zone(restore, "expect u.Name == '小明'", "eval u.ConfigId = 'x'", "db diff u").want(t, 0, "db save would be refused: ET could not read it back")
		zone("restore "+recording("et6-unit.bson"), "db diff @1").want(t, 0, "db save would be refused", "has not read")

		update := func(change string) {
			must(game.Database("ET1").Collection("Unit").UpdateOne(t.Context(), fromJSON(`{"_id": `+unitID+`}`), fromJSON(change)))
		}
		session := start(t, folder, "etctl", "run", "-")
		session.send("db connect " + stockURI + "/ET1\n" + restore + "\necho read\n")
		session.await(t, "read\n")
		update(`{"$set": {"ConfigId": {"$numberLong": "1001"}}}`) // which a save takes for the same
		session.send("db diff u\necho compared\n")
		session.await(t, "1001 (int64)", "compared\n")
		outcome{stdout: session.screen.String()}.lacks(t, "refused")
		update(`{"$set": {"Name": "Game"}}`)
		session.send("db diff u\nexpect error 'has changed since' db save u\nquit\n")
		session.await(t, `"Game"`, "db save would be refused", "has changed since")
		session.wantExit(t, 0)
	})
	t.Run("db diff says all that a save would write", func(t *testing.T) {
		restore := "db restore Unit " + unitID + " --as u"
		zone(restore, "child u/BagComponent Item ConfigId=5000000000 Count=300", "db diff u").
			want(t, 0, "Count=300", "the int64 5000000000 beside stored int32s")
		zone(restore, "db use ET3", "db diff u").want(t, 0, "ET1, which stays as it is; a save now makes a copy in")
		zone("db restore Role 3 --as r", "db diff r").want(t, 0, `db save adds "Role"`)
	})
	t.Run("an item is added in each profile", func(t *testing.T) {
		for _, profile := range []string{"et6", "et7", "et8"} {
			begin := each([]string{"run", "--strict", "--profile", profile}, "db connect "+stockURI+"/"+profile)
			restore := "db restore Unit " + unitID + " --as u"
			etctl(folder, each(begin, "restore "+recording("et6-unit.bson"), "db save @1")...).want(t, 0)
			etctl(folder, each(begin, restore, "child u/BagComponent Item ConfigId=5 Count=3", "db save u")...).want(t, 0, "11 entities")
			etctl(folder, each(begin, `db list Unit --filter {"C.Children": {$elemMatch: {_t: "Item", _id: {$type: "long"}, ConfigId: 5, Count: {$eq: 3, $type: "int"}}}}`)...).
				want(t, 0, "小明")
		}
	})
}
