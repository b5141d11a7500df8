//go:build linux

package cmd_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/etctl/etctl/engine/probe/standin"
)

// oddBuilds holds, by shape, the folder of a stand-in whose Hotfix is testdata/import/Hotfix.cs.
var oddBuilds sync.Map

// oddGame returns a folder of the test's own, with such a build in its "游戏 1/Bin".
func oddGame(t *testing.T, shape string) (folder string) {
	t.Helper()
	original := filepath.Dir(standin.Build(t, shape, false))
	t.Parallel()
	build, _ := oddBuilds.LoadOrStore(shape, sync.OnceValue(func() string { return buildOddGame(original, shape) }))
	folder = t.TempDir()
	must(0, os.CopyFS(filepath.Join(folder, oddBin), os.DirFS(build.(func() string)())))
	return folder
}

const oddBin = "游戏 1/Bin"

func buildOddGame(original, shape string) (folder string) {
	folder = filepath.Join(binaries, "odd"+shape)
	must(0, os.CopyFS(folder, os.DirFS(original)))
	hotfix := must(filepath.Glob(filepath.Join(folder, "*Hotfix.dll")))[0]
	must(0, os.Remove(hotfix))
	// The last line of a listing, such as "8.0.100 [/usr/share/dotnet/sdk]", is the newest version.
	newest := func(option, prefix string) string {
		listing := must(exec.Command("dotnet", option).Output())
		all := regexp.MustCompile(`(?m)^`+prefix+`(\S+) \[(.*)\]$`).FindAllStringSubmatch(string(listing), -1)
		return filepath.Join(all[len(all)-1][2], all[len(all)-1][1])
	}
	args := []string{
		"exec", filepath.Join(newest("--list-sdks", ""), "Roslyn/bincore/csc.dll"), "-nologo", "-warn:0", "-target:library",
		"-debug:portable", "-define:ET" + shape, "-out:" + hotfix, must(filepath.Abs("testdata/import/Hotfix.cs")),
	}
	runtime := must(filepath.Glob(filepath.Join(newest("--list-runtimes", "Microsoft.NETCore.App "), "System*.dll")))
	for _, reference := range append(runtime, must(filepath.Glob(filepath.Join(folder, "*.dll")))...) {
		args = append(args, "-reference:"+reference)
	}
	compiler := exec.Command("dotnet", args...)
	compiler.Env = standin.Env()
	if output, err := compiler.CombinedOutput(); err != nil {
		panic(string(output))
	}
	return folder
}

func filesIn(folder string) (names []string) {
	must(0, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		names = append(names, path)
		return err
	}))
	return names
}

func wantInFile(t *testing.T, path string, texts ...string) {
	t.Helper()
	outcome{stdout: read(path)}.want(t, 0, texts...)
}

func TestAnImportHasTheTablesOfTheRunningGame(t *testing.T) {
	for _, shape := range []string{"6", "7", "8"} {
		t.Run(shape, func(t *testing.T) {
			g := newGame(t, shape)
			folder := filepath.Dir(g.trace)
			etctl(folder, "import", g.folder, "game.star").want(t, 0, "from an ET "+shape+" game", "--profile et"+shape, "think system", "message handler", "timer")
			etctl(g.folder, g.recordArgs("tour")...).want(t, 0)

			// A row of either table begins with the phase, the type and the system.
			rows := func(o outcome) (found []string) {
				for _, row := range regexp.MustCompile(`(?m)^(awake|deserialize|update|late_update|load|destroy),(?:[^,]*[.+])?(\w+),(?:[^,]*[.+_])?(\w+?),`).FindAllStringSubmatch(o.stdout, -1) {
					found = append(found, strings.Join(row[1:], " "))
				}
				return found
			}
			recorded := rows(g.open("systems --format csv").want(t, 0))
			imported := rows(etctl(folder, "run", "--profile", "et"+shape, "game.star", "-e", "systems --format csv").want(t, 0))
			// The stand-in keeps its [Patch] classes out of the tables until a scenario asks for them.
			imported = slices.DeleteFunc(imported, func(row string) bool {
				return row == "update Crop CropUpdateSystem" || row == "update Sapling SaplingGrowUpdateSystem"
			})
			if len(recorded) < 20 || !slices.Equal(recorded, imported) {
				t.Errorf("the game has %q, and its import %q", recorded, imported)
			}
			etctl(folder, "run", "game.star", "-e", "events", "-e", "new Unit").want(t, 0, "PingHandler", "UnitAwakeSystem")
		})
	}
}

func TestAnImportDeclaresAndJudgesEveryMember(t *testing.T) {
	for shape, subscriptions := range map[string]string{
		"6": `subscribe("Looted", OnLooted)`,
		"7": `subscribe("Looted", OnLooted, scene = "Map")`,
		"8": `subscribe("Looted", OnLooted, scene = "Gate|Map")`,
	} {
		t.Run(shape, func(t *testing.T) {
			folder := oddGame(t, shape)
			before := filesIn(filepath.Join(folder, "游戏 1"))
			imported := etctl(folder, "import", "游戏 1", "game.star").want(t, 0,
				"dictionary-keys ET.Broken.Scores", "stored-entity ET.Broken.Owner", "unregistered-struct ET.Broken.Cell",
				"reserved-key ET.Numbered.Id", "same-name ET.Server.Quest", "generic type", "abstract type", "overloaded Awake", "see them with --all",
				"dictionary-keys ET.Account.Goal(CountGoal).Progress", "unknown-subclass ET.Account.Reward(GoldReward)", "lost-default ET.Account.Lives",
				"reserved-key ET.Keyed.Count", "1 [NumericWatcher] type")
			if shape == "8" {
				imported.want(t, 0, "stored-entity-ref ET.Broken.Target")
			}
			for _, unwanted := range []string{"hello", "ET.Unmarked", "ET.背包.Counts", "ET.背包.ById", "ItemReward", "KillGoal", "warning"} {
				if strings.Contains(imported.String(), unwanted) {
					t.Errorf("%q is in %v", unwanted, imported)
				}
			}
			if after := filesIn(filepath.Join(folder, "游戏 1")); !slices.Equal(before, after) {
				t.Errorf("the game's files were %q, and are %q", before, after)
			}
			above, _, _ := strings.Cut(read("testdata/import/Hotfix.cs"), "the line of lambda")
			line := strings.Count(above, "\n") + 1
			wantInFile(t, filepath.Join(folder, "game.star"), subscriptions, fmt.Sprintf("Hotfix.cs:%d\n", line), "def 思考(self)",
				`system("背包", "awake", lambda_)`, `system("背包", "awake", entity_)`, `system("Buddy", "awake", Moody)`,
				`entity("背包", class_name = "ET.背包", serialize = True, transfer = True,`, `"ById": transient({}),`, `"Recent": transient([]),`,
				`entity("ET.Client.Quest", class_name = "ET.Client.Quest", discriminator = "Quest")`, `entity("Quest", class_name = "ET.Server.Quest", serialize = True)`,
				`"ET.Account", keeps_unknown = True`, `"Goal": nullable(_Goal)`, `"KillGoal": {`+"\n"+`        "Monster": long(3),`, `_Rarity = ["Common", "Rare"]`,
				`"Level": int32(1),`, `"Title": "new",`, `"Sometimes": int32(0),  # int; C# computes`, `"Luck": if_missing(int32(0), 7),`, "#   ET.HpWatcher")

			etctl(folder, each([]string{"run", "--strict", "game.star"}, "new 背包 --id 7 --as b",
				`eval b.Ids.append(1); b.Counts[2] = 3; b.Stones.append({"Power": 4})`, "save b bag.json")...).want(t, 0)
			saved := regexp.MustCompile(`\{"\$number(\w)\w+":"([^"]*)"\}`).ReplaceAllString(read(folder, "bag.json"), "$2$1")
			const want = `{"_t":"背包","_id":7L,"Size":10I,"Gold":1099511627776L,"Speed":0.10000000149011612D,"Open":true,"Title":"\"新\"",` +
				`"Note":null,"Rarity":1L,"Limit":5L,"Since":{"$date":-62135596800000L},` +
				`"Place":{"<X>k__BackingField":0.0D,"<Y>k__BackingField":0.0D,"<Z>k__BackingField":0.0D},` +
				`"Ids":[1L],"Stones":[{"Power":4L}],"Luck":0L,"type":0I,"Counts":[[2I,3L]],"Wide":3L,"Weight":-7I,"lv":1I}` + "\n"
			// ET 8 stores only the public fields of a struct.
			if shape == "8" && saved != regexp.MustCompile(`"<X>[^}]*`).ReplaceAllString(want, "") || shape != "8" && saved != want {
				t.Errorf("it saved %s", saved)
			}
			write(folder, "bad.json", `{"_t": "背包", "_id": 1, "Stones": [{"Power": null}], "level": 2}`)
			etctl(folder, "inspect", "bad.json", "--module", "game.star").want(t, 0, `背包.Stones[0]["Power"] = None`, `unknown field "level"`)

			etctl(folder, "import", must(filepath.Glob(filepath.Join(folder, oddBin, "*Hotfix.dll")))[0], "again.star", "--all", "--strict").
				want(t, 1, "dictionary-keys ET.Unmarked.Index", "--strict: the game has problems")
			if read(folder, "game.star") != read(folder, "again.star") {
				t.Error("two imports differ")
			}
		})
	}
}

func TestAnImportReportsTheRootsThatItIsGiven(t *testing.T) {
	folder := oddGame(t, "8")
	quiet := etctl(folder, "import", oddBin, "game.star", "-q", "--root", "Unmarked").want(t, 0, "dictionary-keys ET.Unmarked.Index")
	if strings.Contains(quiet.String(), "left out") {
		t.Errorf("-q prints %v", quiet)
	}
	etctl(folder, "import", oddBin, "game.star", "--root", "Unmarkd").want(t, 2, `did you mean "Unmarked"`)
}

func TestAnImportNeverReplacesWorkUnasked(t *testing.T) {
	folder := oddGame(t, "7")
	etctl(folder, "import", oddBin, "game.star").want(t, 0)
	fresh := read(folder, "game.star")
	etctl(folder, "import", oddBin, "game.star", "--format", "json").want(t, 0, `"problem":"dictionary-keys"`, `"kind":"think system"`)

	edited := strings.Replace(fresh, "    pass", "    print(self)", 1)
	write(folder, "game.star", edited)
	etctl(folder, "import", oddBin, "game.star").want(t, 1, "game.star was not written: it has been edited", "--force")
	if read(folder, "game.star") != edited {
		t.Error("the edit is lost")
	}
	etctl(folder, "import", oddBin, "game.star", "--force").want(t, 0)
	if read(folder, "game.star") != fresh {
		t.Error("--force has not replaced it")
	}
	etctl(folder, "import", filepath.Dir(standin.Build(t, "6", false)), "game.star").want(t, 0, "held the import of an ET 7 game, and now holds one of ET 6")
	etctl(folder, "import", oddBin, "nowhere/game.star").want(t, 1, "cannot write nowhere/game.star")
}

func TestAnImportNamesAConstructorThatFails(t *testing.T) {
	for _, c := range []struct {
		mood   string
		status int
		want   []string
	}{
		{"throw", 0, []string{"constructor-throws ET.Moody: its constructor throws InvalidOperationException: not today", "1 failed callback"}},
		{"exit", 2, []string{"the constructor of ET.Moody (near ", "ended the process (exit status 3)"}},
		{"hang", 2, []string{"the constructor of ET.Moody (near ", "has not returned after 5 s"}},
	} {
		t.Run(c.mood, func(t *testing.T) {
			folder := oddGame(t, "8")
			p := start(t, folder, "env", "MOOD="+c.mood, "TMPDIR="+t.TempDir(), "etctl", "import", oddBin, "game.star")
			p.wantExit(t, c.status)
			outcome{stdout: p.screen.String()}.want(t, 0, c.want...)
			if _, err := os.Stat(filepath.Join(folder, "game.star")); (err == nil) != (c.status == 0) {
				t.Errorf("the status is %d, and as for the module: %v", c.status, err)
			}
		})
	}
}

func TestAnImportThatIsEndedLeavesNothing(t *testing.T) {
	folder, temporary := oddGame(t, "6"), t.TempDir()
	p := start(t, folder, "env", "MOOD=hang", "TMPDIR="+temporary, "etctl", "import", oddBin, "game.star")
	hanging := filepath.Join(temporary, "hanging")
	eventually(t, func() bool { return os.Remove(hanging) == nil }, p.screen.String)
	must(0, p.Process.Signal(syscall.SIGTERM))
	p.wantExit(t, 143)
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
}

func TestAnImportSaysWhatABuildLacks(t *testing.T) {
	folder := oddGame(t, "7")
	importWithout := func(name string) outcome {
		path := filepath.Join(folder, oddBin, name)
		must(0, os.Rename(path, path+".away"))
		defer func() { must(0, os.Rename(path+".away", path)) }()
		return etctl(folder, "import", oddBin, "game.star")
	}
	importWithout("Hotfix.pdb").want(t, 0, "warning: Hotfix.pdb is missing")
	importWithout("App.runtimeconfig.json").want(t, 0)
	importWithout("MongoDB.Bson.dll").want(t, 2, "needs MongoDB.Bson.dll")
	importWithout("Core.dll").want(t, 2, "needs Core.dll")
	importWithout("Hotfix.dll").want(t, 2, "found only "+oddBin+"/Model.dll")

	p := start(t, folder, "env", "PATH="+binaries, "DOTNET_ROOT=", "etctl", "import", oddBin, "game.star")
	p.wantExit(t, 2)
	p.await(t, "dotnet was not found; importing needs a .NET SDK")
}
