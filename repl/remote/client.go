package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

// A Client is a connection to a [Server]. It is a prompt.Backend.
type Client struct {
	conn    net.Conn
	path    string
	folder  string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	answers chan reply
	printer *view.Printer

	sending sync.Mutex

	mutex    sync.Mutex
	out, err io.Writer
	prompt   string
	prompted func()
}

// whyEnded explains a connection that has ended without a word.
func (c *Client) whyEnded() error {
	const closing = 100 * time.Millisecond // a dying program's sockets close one by one
	time.Sleep(closing)
	conn, err := net.DialTimeout("unix", c.path, silence)
	if err != nil {
		return errors.New("the program has exited")
	}
	_ = conn.Close()
	return errors.New("the program has closed the connection, as it does when it hears nothing from a client for some seconds; output may be missing")
}

// Dial attaches to the program that serves path. Results go to the console's printer.
func Dial(path string, console *view.Console) (*Client, error) {
	conn, err := net.DialTimeout("unix", path, silence)
	switch {
	case err != nil && isMissing(path):
		return nil, fmt.Errorf("cannot attach to %s: there is no such socket; is the program running?", path)
	case errors.Is(err, errRefused):
		return nil, fmt.Errorf("cannot attach to %s: no program is listening on it", path)
	case err != nil:
		return nil, fmt.Errorf("cannot attach to %s: %w", path, err)
	}
	printer := console.Printer
	c := &Client{conn: conn, path: path, answers: make(chan reply, 1), printer: printer, out: printer.Out, err: printer.Err}
	c.folder, _ = os.Getwd() // without it, paths are the program's
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	go func() { c.cancel(c.receive()) }()
	c.send(request{Op: opHello, Version: version, Format: console.Format, Quiet: console.Quiet, ColourOut: printer.ColourOut, ColourErr: printer.ColourErr})
	go c.ping()
	select {
	case <-c.answers:
		return c, nil
	case <-c.ctx.Done():
		err = context.Cause(c.ctx)
	case <-time.After(2 * silence):
		err = errors.New("the program does not answer; is its loop running?")
	}
	c.Close()
	return nil, fmt.Errorf("cannot attach to %s: %w", path, err)
}

// isMissing asks the disk, since Windows refuses a socket that does not exist just as it does a dead one.
func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Close detaches.
func (c *Client) Close() {
	c.cancel(net.ErrClosed)
	_ = c.conn.Close()
}

// Context ends with the connection, and its cause says why.
func (c *Client) Context() context.Context { return c.ctx }

// Redirect sends further output to out and err, and calls prompted whenever there is a new prompt.
func (c *Client) Redirect(out, err io.Writer, prompted func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.out, c.err, c.prompted = out, err, prompted
}

// send leaves a broken connection for receive to report.
func (c *Client) send(r request) {
	r.WidthOut, r.WidthErr = c.printer.WidthOut.Cells(), c.printer.WidthErr.Cells()
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = json.NewEncoder(c.conn).Encode(r)
}

func (c *Client) ping() {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.send(request{Op: opPing})
		case <-c.ctx.Done():
			return
		}
	}
}

// receive returns why the connection has ended.
func (c *Client) receive() error {
	for decoder := json.NewDecoder(c.conn); ; {
		var r reply
		var notJSON *json.SyntaxError
		if err := decoder.Decode(&r); errors.As(err, &notJSON) {
			return errors.New("what listens there is not an etctl program")
		} else if errors.Is(err, net.ErrClosed) {
			return err
		} else if err != nil {
			return c.whyEnded()
		}
		if r.Op == opBye {
			return errors.New(r.Text)
		}
		if err := c.show(r); err != nil && !view.IsClosedPipe(err) {
			return &view.WriteError{Err: err}
		}
		if r.Op == opDone {
			select {
			case c.answers <- r:
			case <-c.ctx.Done():
				return nil
			}
		}
	}
}

func (c *Client) show(r reply) (err error) {
	c.mutex.Lock()
	c.prompt = cmp.Or(r.Prompt, c.prompt)
	out, errOut, prompted := c.out, c.err, c.prompted
	c.mutex.Unlock()
	switch {
	case r.Op == opOut:
		_, err = out.Write(r.Data)
	case r.Op == opErr:
		_, _ = errOut.Write(r.Data)
	case r.Op == opPrompt && prompted != nil:
		prompted()
	}
	return err
}

func (c *Client) ask(ctx context.Context, op op, line repl.Line) (reply, error) {
	c.send(request{Op: op, Text: line.Text, At: line.At, Folder: paths.From(c.folder, line.Folder)})
	defer context.AfterFunc(ctx, func() { c.send(request{Op: opInterrupt}) })()
	select {
	case r := <-c.answers:
		if r.Interrupted && ctx.Err() == nil { // by the host, which says why next
			<-c.ctx.Done()
			return r, context.Cause(c.ctx)
		}
		return r, nil
	case <-c.ctx.Done():
		return reply{}, context.Cause(c.ctx)
	}
}

// Execute runs a line in the program.
func (c *Client) Execute(ctx context.Context, line repl.Line) error {
	switch r, err := c.ask(ctx, opRun, line); {
	case err != nil || r.Text == "":
		return err
	case r.Quit:
		return repl.ErrQuit
	case r.Interrupted:
		return &repl.Error{At: line.At, Err: repl.ErrInterrupted}
	default:
		return &repl.Error{At: r.At, Err: view.MultilineError{Err: errors.New(r.Text)}}
	}
}

// Complete asks the program what could end the line.
func (c *Client) Complete(line repl.Line) (stem string, candidates []string) {
	ctx, cancel := context.WithTimeout(c.ctx, time.Second)
	defer cancel()
	r, _ := c.ask(ctx, opComplete, line) // a lost connection ends the prompt
	return r.Stem, r.Candidates
}

// Prompt is the one that the program sent last.
func (c *Client) Prompt() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.prompt
}
