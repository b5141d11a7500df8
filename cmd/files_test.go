package cmd_test

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

var savedAs = map[string]func(string) string{
	"BOM":              func(s string) string { return "\ufeff" + s },
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"trailing spaces":  func(s string) string { return strings.ReplaceAll(s, "\n", " \t \n") },
	"tabs":             func(s string) string { return strings.ReplaceAll(s, "    ", "\t") },
	"no final newline": strings.TrimSpace,
	"UTF-16LE": func(s string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n")))
	},
	"UTF-16BE": func(s string) string {
		return must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(s))
	},
}

var chineseFiles = map[string]string{
	"模型.STAR":  "entity(\"角色\", fields = {\"生命\": 10})\n\ndef 回血(self):\n    self.生命 += 1\n\nsystem(\"角色\", \"LateUpdate\", 回血)\n",
	"存 档.JSON": "{\n    \"_t\": \"角色\",\n    \"_id\": 1,\n    \"生命\": 5\n}\n",
	"主.ET":     "# 注释\nLOAD    .\\模型.STAR\nRestore \".\\存 档.JSON\" --AS 英雄\non 角色 Update\nTICK 2\nprint 英雄.生命\nshow 英雄\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	outcomeOf := func(changed string, save func(string) string) outcome {
		folder := t.TempDir()
		for name, content := range chineseFiles {
			if name == changed {
				content = save(content)
			}
			write(folder, name, content)
		}
		return etctl(folder, "run", "主.ET")
	}
	clean := outcomeOf("", nil).want(t, 0, "\n7\n", "late_update 角色 @1  回血")
	for name := range chineseFiles {
		for way, save := range savedAs {
			if got := outcomeOf(name, save); got != clean {
				t.Errorf("%s with %s gives %v", name, way, got)
			}
		}
		gbk := outcomeOf(name, func(s string) string { return must(simplifiedchinese.GBK.NewEncoder().String(s)) })
		if gbk.status == 0 || !strings.Contains(gbk.stderr, name+":") || !strings.Contains(gbk.stderr, "save the file as UTF-8") {
			t.Errorf("%s in GBK gives %v", name, gbk)
		}
	}
	for way, save := range savedAs {
		c := exec.Command("etctl")
		c.Stdin = strings.NewReader(save("echo 你好\nprint 1 + 1\n"))
		if out, err := c.CombinedOutput(); string(out) != "你好\n2\n" {
			t.Errorf("piped input with %s gives %q, %v", way, out, err)
		}
	}
}

func TestHugeInputIsRefused(t *testing.T) {
	folder := t.TempDir()
	for want, c := range map[string][2]string{
		"longer than 1 MB":             {"long.et", "echo " + strings.Repeat("x", 2<<20)},
		"excessive nesting":            {"brackets.et", "print " + strings.Repeat("[", 400_000)},
		"nests more than 10000 levels": {"sum.star", "x = " + strings.Repeat("1+", 400_000) + "1"},
	} {
		etctl(folder, "run", write(folder, c[0], c[1])).want(t, 1, c[0]+":1: ", want)
	}
}

func TestAReaderThatLeavesFailsNothing(t *testing.T) {
	folder := t.TempDir()
	c := exec.Command("etctl", run("type A", "new A --as a", "eval [print(i) for i in range(100000)]", "save a a.json")...)
	var stderr strings.Builder
	c.Dir, c.Stderr = folder, &stderr
	output := must(c.StdoutPipe())
	must(0, c.Start())
	must(output.Read(make([]byte, 1)))
	must(0, output.Close())
	if err := c.Wait(); err != nil || !strings.Contains(read(folder, "a.json"), `"A"`) {
		t.Errorf("it ends with %v: %s", err, &stderr)
	}
}
