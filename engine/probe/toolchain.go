package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const getSDK = "install one from https://dotnet.microsoft.com/download"

// A toolchain is the .NET that runs a game, and builds the probe for it.
type toolchain struct {
	host string
	// runtime is the one that the game will run on, as far as its major version goes.
	runtime installed
}

// An installed is one version of the SDK, or of the runtime.
type installed struct {
	version version
	folder  string
	// host is the dotnet that it belongs to.
	host string
}

// A version is a major, a minor and a patch number. What is missing or malformed is 0.
type version [3]int

func parseVersion(text string) (v version) {
	release, _, _ := strings.Cut(text, "-")
	for i, part := range strings.SplitN(release, ".", len(v)) {
		v[i], _ = strconv.Atoi(part)
	}
	return v
}

func findToolchain(ctx context.Context, p *program) (*toolchain, error) {
	hosts := usualHosts()
	if p.host != "" {
		host, err := exec.LookPath(p.host)
		if err != nil {
			return nil, fmt.Errorf("%s was not found; %s needs a .NET SDK, %d or later: %s", p.host, p.purpose, oldestDotnet, getSDK)
		}
		hosts = []string{host}
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("dotnet was not found; %s needs a .NET SDK, %d or later: %s", p.purpose, oldestDotnet, getSDK)
	}
	// A game runs on its own major version, or else, if it is allowed to, on the next that there is.
	runtimes := list(ctx, hosts, "--list-runtimes", "Microsoft.NETCore.App ")
	first := slices.IndexFunc(runtimes, func(r installed) bool { return r.version[0] >= p.runtime })
	name := filepath.Base(p.entry)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case first < 0:
		return nil, fmt.Errorf("%s needs .NET %d, which %s does not have", name, p.runtime, hosts[0])
	case runtimes[first].version[0] < oldestDotnet:
		return nil, fmt.Errorf("%s runs on .NET %d, and the probe needs %d or later", name, runtimes[first].version[0], oldestDotnet)
	}
	return &toolchain{host: runtimes[first].host, runtime: runtimes[first]}, nil
}

// usualHosts lists the dotnets that exist in the places where an apphost or a shell would look.
func usualHosts() (hosts []string) {
	candidates := []string{"dotnet"}
	if root := os.Getenv("DOTNET_ROOT"); root != "" {
		candidates = slices.Insert(candidates, 0, filepath.Join(root, "dotnet"))
	}
	for _, candidate := range candidates {
		if host, err := exec.LookPath(candidate); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// newestSDK looks beside the game's own dotnet, and in the usual places.
func (t *toolchain) newestSDK(ctx context.Context) (installed, error) {
	sdks := list(ctx, append(usualHosts(), t.host), "--list-sdks", "")
	if err := ctx.Err(); err != nil {
		return installed{}, err
	}
	if len(sdks) == 0 {
		return installed{}, errors.New("there is a .NET runtime but no SDK, which is needed once, to build the probe; " + getSDK)
	}
	newest := sdks[len(sdks)-1]
	if newest.version[0] < oldestDotnet {
		return installed{}, fmt.Errorf("the newest .NET SDK here is %s, and the probe needs %d or later; %s", filepath.Base(newest.folder), oldestDotnet, getSDK)
	}
	return newest, nil
}

// listed matches a line such as "8.0.100 [/usr/share/dotnet/sdk]".
var listed = regexp.MustCompile(`^(\d\S*) \[(.*)\]$`)

// list asks each host what it has, and sorts the lines with the prefix by version.
// The host answers by itself, without starting the SDK's command line, which sends telemetry.
func list(ctx context.Context, hosts []string, option, prefix string) (found []installed) {
	for _, host := range hosts {
		output, _ := exec.CommandContext(ctx, host, option).Output() // one that fails has nothing
		for line := range strings.Lines(string(output)) {
			rest, wanted := strings.CutPrefix(strings.TrimSpace(line), prefix)
			if parts := listed.FindStringSubmatch(rest); wanted && parts != nil {
				found = append(found, installed{parseVersion(parts[1]), filepath.Join(parts[2], parts[1]), host})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b installed) int { return slices.Compare(a.version[:], b.version[:]) })
	return found
}
