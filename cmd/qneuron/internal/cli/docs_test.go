package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// runInDataDirectory runs shell commands in a fresh copy of examples/data.
func runInDataDirectory(t *testing.T, script string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-exc", script)
	shell.Dir = t.TempDir()
	shell.Env = append(os.Environ(), "HOME="+t.TempDir(), "XDG_CACHE_HOME=") // where sweeps save their trials
	if err := os.CopyFS(shell.Dir, os.DirFS("../../../../examples/data")); err != nil {
		t.Fatal(err)
	}
	var trace strings.Builder
	shell.Stderr = &trace
	if err := shell.Run(); err != nil {
		t.Errorf("%v:\n%s", err, trace.String())
	}
}

func readPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Clean(path)] = string(text)
	}
	return texts
}

// TestDocumentedCommands runs the sh blocks of each page in order, except the lines
// that fetch, build and test the project itself.
func TestDocumentedCommands(t *testing.T) {
	blocks, setUp := regexp.MustCompile("(?s)```sh\r?\n(.*?)```"), regexp.MustCompile(`(?m)^(git|go|cd|cp -r examples)\b.*$`)
	for path, text := range readPages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var script strings.Builder
			for _, block := range blocks.FindAllStringSubmatch(text, -1) {
				script.WriteString(setUp.ReplaceAllString(block[1], ""))
			}
			runInDataDirectory(t, script.String())
		})
	}
}

func TestDocumentedLinks(t *testing.T) {
	links, texts := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`), readPages(t)
	for path, text := range texts {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", `\W+`) + `\r?$`)
			if link[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}

func TestEveryCommandHasAnExampleThatRuns(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(cmd.Example, cmd.CommandPath()) {
				t.Fatal("its help shows no example")
			}
			runInDataDirectory(t, cmd.Example)
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
}
