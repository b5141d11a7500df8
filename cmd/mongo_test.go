//go:build linux

package cmd_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const unitID = "3797762846520049665"

// startMongo starts a server on loopback, and returns it with its address.
func startMongo(t *testing.T, flags ...string) (*process, string) {
	t.Helper()
	if _, err := exec.LookPath("mongod"); err != nil && os.Getenv("ETCTL_REQUIRE_MONGO") != "" {
		t.Fatal("mongod is required, and is not on PATH")
	} else if err != nil {
		t.Skip("mongod is not on PATH; docs/database.md says how to install it")
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	must(0, listener.Close())
	folder := t.TempDir()
	flags = append(flags, "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", strings.TrimPrefix(address, "127.0.0.1:"), "--nounixsocket")
	server := start(t, folder, "mongod", flags...)
	server.await(t, "Waiting for connections")
	return server, address
}

// otherClient stands for the game, or an administrator.
func otherClient(t *testing.T, uri string) *mongo.Client {
	t.Helper()
	client := must(mongo.Connect(options.Client().ApplyURI(uri)))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond) // its server may be gone
		defer cancel()
		_ = client.Disconnect(ctx)
	})
	return client
}

func fromJSON(text string) (doc bson.D) {
	must(0, bson.UnmarshalExtJSON([]byte(text), false, &doc))
	return doc
}

// administer runs a command, given as JSON, in a database.
func administer(t *testing.T, client *mongo.Client, database, command string) {
	t.Helper()
	if err := client.Database(database).RunCommand(t.Context(), fromJSON(command)).Err(); err != nil {
		t.Fatalf("%s: %v", command, err)
	}
}

// insert stores documents, given as JSON.
func insert(t *testing.T, client *mongo.Client, database, collection string, docs ...string) {
	t.Helper()
	for _, doc := range docs {
		must(client.Database(database).Collection(collection).InsertOne(t.Context(), fromJSON(doc)))
	}
}

func TestDatabase(t *testing.T) {
	t.Parallel()
	server, address := startMongo(t)
	folder, connect := t.TempDir(), "db connect mongodb://"+address+"/game"
	restoreFile, restoreStored := "restore "+recording("et6-unit.bson")+" --as u", "db restore Unit "+unitID+" --as u"

	t.Run("one process saves and another restores", func(t *testing.T) {
		etctl(folder, run(connect, restoreFile, "db save u", "db save u", "db list", "db list Unit")...).want(t, 0, "│ Unit ", unitID)
		c := exec.Command("etctl", run(restoreStored, "save u back.bson")...)
		c.Dir, c.Env = folder, append(os.Environ(), "ETCTL_MONGO_URI=mongodb://"+address+"/game")
		if out, err := c.CombinedOutput(); err != nil || read(folder, "back.bson") != read(recording("et6-unit.bson")) {
			t.Errorf("the bytes differ: %v\n%s", err, out)
		}
		etctl(folder, run(connect, "db restore Unit 5")...).want(t, 1, "no document with Id 5")
	})
	t.Run("collections follow the profile", func(t *testing.T) {
		etctl(folder, each([]string{"run", "--profile", "et8"}, connect+"8", restoreFile, "db save u", "db save u --collection Other", "db list")...).
			want(t, 0, "│ ET.Unit ", "│ Other ")
	})
	t.Run("collections follow the class", func(t *testing.T) {
		module := write(folder, "mail.star", `entity("Letter", class_name = "ET.Server.Mail")`)
		for profile, collection := range map[string]string{"et7": "collection Mail ", "et8": "collection ET.Server.Mail "} {
			start := []string{"run", "--profile", profile, module}
			connect := connect + profile
			etctl(folder, each(start, connect, "new Letter --id 4321", "db save @1")...).want(t, 0, collection)
			etctl(folder, each(start, connect, "db list Letter", "db restore Letter 4321")...).want(t, 0, "│ Letter ", "restored Letter")
		}
	})
	t.Run("nothing is overwritten unseen", func(t *testing.T) {
		etctl(folder, run(connect, restoreFile, "db list Unit", "set u Name=Lost", "db save u")...).want(t, 1, "has not read", "--force")
		slow := start(t, folder, "etctl", "run", "-")
		slow.send(connect + "\n" + restoreStored + "\nset u Name=Slow\necho read\n")
		slow.await(t, "read\n")
		etctl(folder, run(connect, restoreStored, `eval u.get_component("Profile").Ratio = 1.5e-7`, "db save u")...).want(t, 0)
		slow.send("expect error 'has changed since' db save u\ndb list Unit\ndb save u --force\ndb save u\ndb list Unit\nquit\n")
		slow.await(t, `Name="小明"`, `Name="Slow"`)
		slow.wantExit(t, 0)
	})
	t.Run("an entity replaces only the version that it was read from", func(t *testing.T) {
		etctl(folder, run(connect, "type P Gold=0", "new P --id 7 --as p", "db save p --collection Players")...).want(t, 0)
		restore := "db restore P 7 %s --collection Players --as %s"
		stale := start(t, folder, "etctl", "run", "-")
		stale.send(connect + "\nscene a\nscene b\n" + fmt.Sprintf(restore, "root", "old") + "\necho read\n")
		stale.await(t, "read\n")
		etctl(folder, run(connect, fmt.Sprintf(restore, "root", "p"), "set p Gold=500", "db save p")...).want(t, 0, "to collection Players")
		stale.send(fmt.Sprintf(restore, "a", "fresh") + "\nexpect error 'has changed since' db save old\n" +
			"transfer fresh b\neval fresh.Gold += 1\ndb save fresh\ntick\ngoto 0\neval fresh.Gold += 1\ndb save fresh\nexpect error 'has changed since' db save old\nquit\n")
		stale.wantExit(t, 0)
		etctl(folder, run(connect, "db list --collection Players", "db list P")...).want(t, 0, "Gold=502", "collection P has no documents")
		etctl(folder, run(connect, fmt.Sprintf(restore, "root", "p"), "export p.et")...).want(t, 0)
		etctl(folder, each([]string{"run", "p.et"}, connect, "db save p")...).want(t, 1, "Players already holds")
		// In another database it has read nothing.
		etctl(folder, run(connect, fmt.Sprintf(restore, "root", "p"), connect+"2", "db save p", "db list --collection Players")...).want(t, 0, "Gold=502")
	})
	t.Run("an unacknowledged write is asked about", func(t *testing.T) {
		etctl(folder, run(connect+"?w=0", "type W n=0", "new W --id 1 --as w", "db save w", "set w n=1", "db save w", "db list W")...).want(t, 0, "n=1")
		etctl(folder, run(connect+"?w=0", "type W n=0", "new W --id 1 --as w", "db save w")...).want(t, 1, "has not read")
	})
	t.Run("a late answer is not blamed on another writer", func(t *testing.T) {
		session := start(t, folder, "etctl", "run", "-")
		session.send(connect + "?timeoutMS=2000\ntype Late n=0\nnew Late --id 1 --as l\ndb save l\nset l n=1\necho ready\n")
		session.await(t, "ready\n")
		must(0, server.Process.Signal(syscall.SIGSTOP))
		session.send("expect error 'may or may not' db save l\necho sent\n")
		session.await(t, "sent\n")
		must(0, server.Process.Signal(syscall.SIGCONT))
		time.Sleep(200 * time.Millisecond) // in which the first write usually arrives
		session.send("set l n=2\ndb save l\ndb list Late\nquit\n")
		session.await(t, "n=2")
		session.wantExit(t, 0)
	})
	t.Run("nothing stored is lost or retyped", func(t *testing.T) {
		connect := connect + "8"
		et8 := func(lines ...string) outcome {
			return etctl(folder, each([]string{"run", "--profile", "et8"}, append([]string{connect, restoreStored}, lines...)...)...)
		}
		et8("type BagComponent", "db save u").want(t, 1, "it would lose BagComponent of Unit "+unitID+" with 6 more below it")
		et8("type BagComponent", "db diff u").want(t, 0, "│ removed ", "db save would be refused: it would lose BagComponent")
		et8("eval u.ConfigId = 'x'", "db save u").want(t, 1, "ET could not read it back")
		et8("expect u.ConfigId == 1001 and len(find('Item')) == 5", "type BagComponent", "db save u --force").want(t, 0)
		et8("expect find('Profile') and len(u.components) == 2").want(t, 0)
		etctl(folder, run(strings.TrimSuffix(connect, "8"), restoreStored, "type BagComponent", "db save u")...).want(t, 0, "10 entities")
		etctl(folder, each([]string{"run", "--strict"}, connect, "type S", "type Left", "new S --id 1", "child @1 Left", "db save @1")...).want(t, 1, "was not written")
		etctl(folder, run(connect, "type S Hp=1", "new S --as s", "eval s.Hp = 'full'", "db save s")...).want(t, 1, "it is declared as an int")
		etctl(folder, run(connect, "db list S")...).want(t, 0, "no documents")
	})
	t.Run("replay and compare write nothing", func(t *testing.T) {
		script := connect + "\ntype T n=0\non T update: self.n += 1\nnew T --id 1 --as t\ntick\ndb save t\ntick\ndb save t\n"
		etctl(folder, "compare", write(folder, "db.et", script), "--queue", "drain,safe").want(t, 0)
		etctl(folder, run(connect, "db list T")...).want(t, 0, "no documents")
		etctl(folder, "run", "db.et", "-e", "back", "-e", "db list T").want(t, 0, "n=2")
	})
	t.Run("the server's limits", func(t *testing.T) {
		etctl(folder, run(connect, "type Big s=x --serialize", "new Big --as b", "eval b.s = 'x' * 17000000", "db save b")...).want(t, 1, "16 MB")
		etctl(folder, run(connect, "type Deep --serialize", "new Deep --as d", "eval e = [d]; [e.append(e[-1].add_child('Deep')) for _ in range(150)]", "db save d")...).
			want(t, 1, "depth")
	})
	t.Run("the password goes nowhere", func(t *testing.T) {
		administer(t, otherClient(t, "mongodb://"+address), "game", `{"createUser": "bob", "pwd": "s3cr3t", "roles": []}`)
		uri := fmt.Sprintf("mongodb://bob:s3cr3t@%s/game", address)
		all := etctl(folder, append(run("db connect "+uri, restoreStored, "why u", "export out.et"), "--trace-file", "t.jsonl")...).want(t, 0).String()
		for _, wrong := range []string{
			strings.Replace(uri, "bob", "ann", 1), strings.Replace(uri, "s3cr3t", "s3cr3t@/", 1), uri + " " + uri,
			"mongodb://" + address + "/game -u bob -p s3cr3t", strings.Replace(uri, "@", "＠", 1), strings.Replace(uri, "://", "：／／", 1), strings.Replace(uri, "bob:", "bob：", 1),
		} {
			all += etctl(folder, run("db connect "+wrong)...).want(t, 1).String()
		}
		if all += read(folder, "out.et") + read(folder, "t.jsonl"); strings.Contains(all, "s3cr3t") {
			t.Errorf("it is in:\n%s", all)
		}
		etctl(folder, "run", "out.et", "-e", "expect u.Name == 'Slow'").want(t, 0)
	})
	t.Run("a server that hangs or dies", func(t *testing.T) {
		session := start(t, folder, "etctl", "run", "-")
		session.send(connect + "\n" + restoreStored + "\necho read\n")
		session.await(t, "read\n")
		must(0, server.Process.Signal(syscall.SIGSTOP))
		session.send("expect error 'does not answer' db restore Unit 5\necho hung\n")
		session.await(t, "hung")
		server.kill()
		session.send("expect error 'does not answer' db save u\nexpect len(root.children) == 1\nquit\n")
		session.wantExit(t, 0)
		etctl(folder, run(connect)...).want(t, 1, "is the server running?")
	})
}
