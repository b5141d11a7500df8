package cmd_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// launcherVariable makes the test program a launcher, which runs its arguments on the console that it has.
// Wine connects a program to a pseudo-console without making that its standard input and output.
const launcherVariable = "ETCTL_TEST_LAUNCHER"

func init() {
	if os.Getenv(launcherVariable) == "" {
		return
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C reaches every program on a console
	c := exec.Command(os.Args[1], os.Args[2:]...)
	c.Stdin = must(os.OpenFile("CONIN$", os.O_RDWR, 0))
	c.Stdout = must(os.OpenFile("CONOUT$", os.O_RDWR, 0))
	c.Stderr = c.Stdout
	os.Exit(statusOf(c.Run()))
}

// Wine's pseudo-console takes a plain Ctrl-C for the end of its input, but passes on one that comes with Alt.
var ctrlC = func() string {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		return "\x1b\x03"
	}
	return "\x03"
}()

// onTerminal starts etctl on a pseudo-console, as Windows Terminal does, with folder as its home.
func onTerminal(t *testing.T, folder string, env []string, args ...string) *process {
	t.Helper()
	keys, input, err := os.Pipe()
	must(0, err)
	output, drawing, err := os.Pipe()
	must(0, err)
	var console windows.Handle
	must(0, windows.CreatePseudoConsole(windows.Coord{X: 80, Y: 24}, windows.Handle(keys.Fd()), windows.Handle(drawing.Fd()), 0, &console))
	t.Cleanup(func() { windows.ClosePseudoConsole(console) })
	keys.Close()
	drawing.Close()

	p := &process{exec.Command(must(os.Executable()), append([]string{"etctl"}, args...)...), &screen{}, input}
	p.Dir, p.Env = folder, append(append(os.Environ(), launcherVariable+"=1", "APPDATA="+folder, "NO_COLOR=1"), env...)
	p.Process = startOn(console, p.Cmd)
	go func() {
		defer output.Close()
		_, _ = io.Copy(p.screen, output)
	}()
	t.Cleanup(p.kill)
	return p
}

// startOn stands in for [exec.Cmd.Start], which cannot give a program a pseudo-console.
func startOn(console windows.Handle, c *exec.Cmd) *os.Process {
	attributes := must(windows.NewProcThreadAttributeList(1))
	defer attributes.Delete()
	asPointer := *(*unsafe.Pointer)(unsafe.Pointer(&console)) // this attribute is passed by value
	must(0, attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, asPointer, unsafe.Sizeof(console)))
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb = uint32(unsafe.Sizeof(startup))

	var environment []uint16
	for _, variable := range c.Environ() {
		environment = append(environment, must(windows.UTF16FromString(variable))...)
	}
	environment = append(environment, 0)
	text := func(s string) *uint16 { return must(windows.UTF16PtrFromString(s)) }
	const flags = windows.EXTENDED_STARTUPINFO_PRESENT | windows.CREATE_UNICODE_ENVIRONMENT
	var started windows.ProcessInformation
	must(0, windows.CreateProcess(text(c.Path), text(windows.ComposeCommandLine(c.Args)), nil, nil, false, flags, &environment[0], text(c.Dir), &startup.StartupInfo, &started))
	process := must(os.FindProcess(int(started.ProcessId)))
	must(0, windows.CloseHandle(started.Thread))
	must(0, windows.CloseHandle(started.Process))
	return process
}

// A console redraws its screen as it likes, so spaces and movements say nothing.
var layout = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\a]*\a|[\s\x08]`)

// enter waits for the prompt, types the keys, and awaits the texts.
func (p *process) enter(t *testing.T, keys string, texts ...string) {
	t.Helper()
	shown := func() string { return layout.ReplaceAllString(p.screen.String(), "") }
	eventually(t, func() bool { return strings.HasSuffix(shown(), "]>") }, shown)
	from := len(shown())
	p.send(keys)
	for _, text := range texts {
		text = layout.ReplaceAllString(text, "")
		eventually(t, func() bool { return strings.Contains(shown()[from:], text) }, func() string { return fmt.Sprintf("%q in %q", text, p.screen) })
		from += strings.Index(shown()[from:], text) + len(text)
	}
}

func TestCtrlZDoesNotHang(t *testing.T) {
	const ctrlZ = "\x1a"
	p := onTerminal(t, t.TempDir(), nil)
	p.enter(t, "print 6"+ctrlZ+" * 7\r", "42")
	p.enter(t, ctrlD)
	p.wantExit(t, 0)
}
