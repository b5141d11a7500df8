package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// This file says why no host of a URI would do. Each reason ends a sentence that starts "MongoDB at HOST".

const (
	// OldestServer is the oldest release of MongoDB that the driver works with.
	OldestServer = "4.4"
	// oldestProtocol is the version of its protocol.
	oldestProtocol = 9

	noAnswer = "does not answer; is the server running?"
)

// olderReleases names the releases before [OldestServer] by the version of their protocol.
var olderReleases = map[int32]string{3: "3.0", 4: "3.2", 5: "3.4", 6: "3.6", 7: "4.0", 8: "4.2"}

// unsuitable is the reason if a host has replied that it is too old, and otherwise "".
func (s *Server) unsuitable() string {
	for _, check := range s.link.lastChecks() {
		if protocol := check.reply.MaxWireVersion; check.failure == nil && protocol < oldestProtocol {
			release, known := olderReleases[protocol]
			if !known {
				release = "2.6 or older"
			}
			return fmt.Sprintf("is version %s, and etctl needs %s or later; dump the collection with mongodump, and restore that file", release, OldestServer)
		}
	}
	return ""
}

// unreachable is the reason that the last checks of the hosts show, or "" if they show none.
func (s *Server) unreachable(ctx context.Context) string {
	checks := s.link.lastChecks()
	hosts := slices.Sorted(maps.Keys(checks))
	for _, host := range hosts {
		if checks[host].failure != nil {
			continue
		}
		if reason := s.replicaSetFault(checks[host].reply, checks); reason != "" {
			return reason
		}
	}
	if !s.link.allFailed(1) {
		return ""
	}
	return s.connectionFault(ctx, hosts[0], checks[hosts[0]].failure)
}

// replicaSetFault says why a host that has replied was not used.
func (s *Server) replicaSetFault(reply event.ServerDescription, checks map[string]hostCheck) string {
	wanted, isDirect := s.settings.ReplicaSet, s.settings.Direct != nil && *s.settings.Direct
	primary := reply.Primary.String()
	check, wasChecked := checks[primary]
	switch {
	case reply.Kind == "RSGhost":
		return "is meant for a replica set that has not been set up; run rs.initiate() on it"
	case wanted != nil && reply.SetName == "":
		return fmt.Sprintf("is in no replica set; take replicaSet=%s out of the URI", *wanted)
	case wanted != nil && reply.SetName != *wanted:
		return fmt.Sprintf("is in the replica set %s, not %s; put replicaSet=%[1]s in the URI", reply.SetName, *wanted)
	case reply.SetName == "" || isDirect:
		return ""
	case primary == "":
		return fmt.Sprintf("answers, but its replica set %s has no primary; to read from this member, put directConnection=true in the URI", reply.SetName)
	case !wasChecked || check.failure != nil:
		return fmt.Sprintf("answers, but its replica set %s calls its primary %s, which cannot be reached from here; "+
			"to use the URI's own host, as through Docker or a tunnel, put directConnection=true in the URI", reply.SetName, primary)
	}
	return ""
}

// connectionFault says why a host has not replied.
func (s *Server) connectionFault(ctx context.Context, host string, failure error) string {
	var (
		lookup      *net.DNSError
		operation   *net.OpError
		otherName   x509.HostnameError
		certificate *tls.CertificateVerificationError
	)
	usesTLS := s.settings.TLSConfig != nil
	switch {
	case errors.As(failure, &lookup):
		return fmt.Sprintf("cannot be found: the name %s does not resolve", lookup.Name)
	case errors.As(failure, &operation) && operation.Op == "dial", mongo.IsTimeout(failure):
		return noAnswer
	case errors.As(failure, &otherName):
		return fmt.Sprintf("has a TLS certificate that is not for %s; call the host by a name that it is for%s", otherName.Host, namesIn(otherName.Certificate))
	case errors.As(failure, new(x509.UnknownAuthorityError)):
		return "has a TLS certificate from an authority that is not trusted here; put tlsCAFile=FILE in the URI, with that authority's certificate"
	case errors.As(failure, &certificate):
		return fmt.Sprintf("has a TLS certificate that cannot be accepted: %v", certificate.Err)
	case usesTLS && speaksPlainly(ctx, host):
		return "does not use TLS; take tls=true and the other TLS options out of the URI"
	case !speaksTLS(ctx, host):
		return "takes the connection, but does not answer as MongoDB does; is that its port, and is the server behind it running?"
	case !usesTLS:
		return "takes only TLS; put tls=true in the URI"
	case len(s.settings.TLSConfig.Certificates) == 0:
		return "ends the TLS connection, as it does when it wants a client's certificate; put tlsCertificateKeyFile=FILE in the URI"
	}
	return "ends the TLS connection, as it does when it refuses the certificate in tlsCertificateKeyFile"
}

// namesIn lists the hosts that a certificate is for, as the end of a sentence.
func namesIn(certificate *x509.Certificate) string {
	names := slices.Clone(certificate.DNSNames)
	for _, address := range certificate.IPAddresses {
		names = append(names, address.String())
	}
	if len(names) == 0 {
		return ""
	}
	return ": " + strings.Join(names, ", ")
}

// speaksPlainly reports whether MongoDB answers there without TLS. It sends no user or password.
func speaksPlainly(ctx context.Context, host string) bool {
	client, err := dial(host, options.Client())
	if err != nil {
		return false
	}
	defer disconnect(client)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return client.Ping(ctx, nil) == nil
}

// speaksTLS reports whether a host shows a certificate, trusted or not. It sends only TLS's own greeting.
func speaksTLS(ctx context.Context, host string) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := new(tls.Dialer).DialContext(ctx, "tcp", host)
	if err != nil {
		return errors.As(err, new(*tls.CertificateVerificationError))
	}
	conn.Close()
	return true
}
