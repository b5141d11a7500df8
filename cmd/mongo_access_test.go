//go:build linux

package cmd_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// wantRefusals connects to all the URIs at once, since each only waits, and checks the message for each.
func wantRefusals(t *testing.T, messages map[string]string) {
	t.Helper()
	attempts := map[string]*process{}
	for uri := range messages {
		attempts[uri] = start(t, t.TempDir(), "etctl", run("db connect mongodb://"+uri)...)
	}
	for uri, p := range attempts {
		status := statusOf(p.Wait())
		outcome{stdout: p.screen.String(), status: status}.want(t, 1, messages[uri]).lacks(t, "s3cr3t")
	}
}

func TestDatabaseLogin(t *testing.T) {
	t.Parallel()
	server, address := startMongo(t, "--auth")
	administer(t, otherClient(t, "mongodb://"+address), "admin", `{"createUser": "root", "pwd": "s3cr3t", "roles": ["root"]}`)
	root := otherClient(t, "mongodb://root:s3cr3t@"+address)
	insert(t, root, "ET1", "ET.Server.Account", `{"_id": 1, "Name": "Ann"}`)
	insert(t, root, "ET2", "Unit", `{"_id": 1}`)
	administer(t, root, "ET1", `{"createRole": "accounts", "roles": [], "privileges": [{"resource": {"db": "ET1", "collection": "ET.Server.Account"}, "actions": ["find"]}]}`)
	administer(t, root, "ET1", `{"createUser": "support", "pwd": "s3cr3t", "roles": ["accounts"]}`)
	administer(t, root, "staff", `{"createUser": "far", "pwd": "s3cr3t", "roles": []}`)

	wantRefusals(t, map[string]string{
		address + "/ET1":                     "needs a user and a password",
		"root:s3cr3t@" + address + "/ET1":    "has the user root in the database admin, and the URI logs in to ET1; put authSource=admin",
		"support:s3cr3t@" + address:          "put authSource=ET1",
		"root:s3cr3t-not@" + address:         "refused the password of the user root",
		"far:s3cr3t@" + address + "/ET1":     "if both are right, the user far is not of the database ET1",
		"far:s3cr3t@" + address + "/?tls=si": "the URI's option tls has a value that cannot be used",
	})
	if log := server.screen.String(); !strings.Contains(log, `"user":"support","db":"admin"`) || strings.Contains(log, `"user":"support","db":"ET1"`) {
		t.Errorf("support must have tried to log in to the URI's database, and to no other:\n%s", log)
	}

	session := func(uri string, lines ...string) outcome {
		return etctl(t.TempDir(), each(run("db connect mongodb://"+uri), lines...)...)
	}
	session("root:s3cr3t@"+address, "db use ET1", "db list Account").want(t, 0, "2 databases: ET1, ET2", "Ann")
	session("support:s3cr3t@"+address+"/?authSource=ET1", "db use ET1", "db list", "db restore Account 1", "db save @1").
		want(t, 1, "1 database: ET1", "restored Account", "the user support has no role that allows it").lacks(t, "may or may not")
	session("support:s3cr3t@"+address+"/ET1", `db list Account --filter {$where: "sleep(6500) || true"}`).want(t, 0, "Ann")
	session("far:s3cr3t@"+address+"/?authSource=staff", "db list Unit").want(t, 1, "the server shows none", "the user far has no role")
}

// makeCertificate writes one that is its own authority, with its key.
func makeCertificate(folder, name string, hosts ...net.IP) string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name + ".test"}, IPAddresses: hosts,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}
	private := &pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}
	return write(folder, name+".pem", string(pem.EncodeToMemory(certificate))+string(pem.EncodeToMemory(private)))
}

func TestDatabaseTLS(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	own, stranger := makeCertificate(folder, "own", net.IPv4(127, 0, 0, 1)), makeCertificate(folder, "stranger")
	_, address := startMongo(t, "--tlsMode", "requireTLS", "--tlsCertificateKeyFile", own, "--tlsCAFile", own)
	misnamed := serve(t, func(conn net.Conn) {
		_ = tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(stranger, stranger))}}).Handshake() // which the client ends
	})
	uri, trusting := "bob:s3cr3t@"+address+"/ET1", "?tlsCAFile="+own
	wantRefusals(t, map[string]string{
		uri:               "takes only TLS; put tls=true in the URI",
		uri + "?tls=true": "not trusted here; put tlsCAFile=FILE",
		uri + trusting:    "wants a client's certificate",
		uri + trusting + "&tlsCertificateKeyFile=" + stranger: "refuses the certificate in tlsCertificateKeyFile",
		uri + trusting + ".gone":                              "own.pem.gone cannot be read",
		misnamed + "/?tlsCAFile=" + stranger:                  "is not for 127.0.0.1; call the host by a name that it is for: stranger.test",
	})
	etctl(folder, run("db connect mongodb://"+address+"/ET1"+trusting+"&tlsCertificateKeyFile="+own, "type T", "new T", "db save @1")...).want(t, 0, "saved T")
}

func TestDatabaseReplicaSet(t *testing.T) {
	t.Parallel()
	_, alone := startMongo(t)
	server, address := startMongo(t, "--replSet", "rs0")
	const briefly = "&serverSelectionTimeoutMS=2500"
	wantRefusals(t, map[string]string{
		alone + "/?tls=true":                 "does not use TLS",
		alone + "/?replicaSet=rs0" + briefly: "is in no replica set; take replicaSet=rs0 out",
		address + "/?w=1" + briefly:          "run rs.initiate()",
	})

	// The set knows its member by another address, as one inside Docker does.
	inside := &proxy{}
	member := inside.to(t, address)
	administer(t, otherClient(t, "mongodb://"+address+"/?directConnection=true"), "admin",
		`{"replSetInitiate": {"_id": "rs0", "members": [{"_id": 0, "host": "`+member+`"}]}}`)
	server.await(t, "database writes are now permitted")
	save := func(uri string) {
		etctl(t.TempDir(), run("db connect mongodb://"+uri, "type T", "new T --id 1", "db save @1")...).want(t, 0, "saved T")
	}
	save(address + "/a?replicaSet=rs0")
	inside.refusing.Store(true)
	wantRefusals(t, map[string]string{
		address + "/?replicaSet=rs1" + briefly:                       "is in the replica set rs0, not rs1",
		address + "/?replicaSet=rs1&directConnection=true" + briefly: "is in the replica set rs0, not rs1",
		address + "/?w=1" + briefly:                                  "calls its primary " + member + ", which cannot be reached from here",
		member:                                                       "takes the connection, but does not answer as MongoDB does",
	})
	save(address + "/b?directConnection=true")
}

// greetAsVersion42 answers each message as that release answers a driver's greeting.
func greetAsVersion42(conn net.Conn) {
	const headerSize, opReply = 16, 1
	greeting := must(bson.Marshal(fromJSON(`{"ismaster": true, "minWireVersion": 0, "maxWireVersion": 8, "ok": 1.0}`)))
	var header struct{ Size, RequestID, ResponseTo, OpCode int32 }
	for binary.Read(conn, binary.LittleEndian, &header) == nil {
		_, _ = io.CopyN(io.Discard, conn, int64(header.Size-headerSize)) // the next read fails too
		// After the header come the flags, a cursor of two words, the first document's place, and their number.
		words := []int32{int32(headerSize + 20 + len(greeting)), 1, header.RequestID, opReply, 0, 0, 0, 0, 1}
		_, _ = conn.Write(slices.Concat(must(binary.Append(nil, binary.LittleEndian, words)), greeting))
	}
}

func TestDatabaseTooOld(t *testing.T) {
	t.Parallel()
	wantRefusals(t, map[string]string{serve(t, greetAsVersion42): "is version 4.2, and etctl needs 4.4 or later"})
}
