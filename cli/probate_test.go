// This test runs every Probate model of the module, and every test of an operator's
// binary, as a subtest. It needs probate on PATH, or its path in $PROBATE.
// Build the operator first, or leave out the tests of binaries with -short.

package probate_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestProbate(t *testing.T) {
	root := probateRoot(t)
	files := probateFiles(t, root)
	if len(files) == 0 {
		t.Fatalf("%s has no Probate model or test; start one with: probate init", root)
	}
	for _, file := range files {
		name, err := filepath.Rel(root, file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) {
			command := "check"
			if filepath.Ext(name) != ".probate" {
				command = "test"
			}
			if command == "test" && testing.Short() {
				t.Skip("a test of a binary takes minutes")
			}
			probateRun(t, root, command, "./"+name)
		})
	}
}

func probateRun(t *testing.T, dir string, args ...string) {
	program := os.Getenv("PROBATE")
	if program == "" {
		program = "probate"
	}
	ctx := context.Background()
	if deadline, ok := t.Deadline(); ok {
		// An interrupt shortly before the timeout lets Probate report what it has.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*19/20)
		defer cancel()
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	report, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("probate %s: %v\n%s", strings.Join(args, " "), err, report)
	}
	t.Logf("\n%s", report)
}

// probateRoot returns the nearest folder that has a go.mod.
func probateRoot(t *testing.T) string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("there is no go.mod above this folder")
	return ""
}

// probateFiles returns the models that no other imports, and the tests of binaries.
// Since it reads every folder, go test does not reuse a result once a file has changed.
func probateFiles(t *testing.T, root string) []string {
	imports := regexp.MustCompile(`(?m)^\s*import\s+"([^"]+)"`)
	applies := regexp.MustCompile(`(?m)^\x{feff}?"?apply"?\s*:`)
	starts := regexp.MustCompile(`(?m)^\x{feff}?"?(command|operators)"?\s*:`)
	var found, files []string
	imported := map[string]bool{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base, ext, path := entry.Name(), filepath.Ext(name), filepath.Join(root, name)
		isIgnored := base[0] == '.' || base[0] == '_' || base == "vendor" || base == "node_modules"
		if isIgnored && entry.IsDir() {
			return fs.SkipDir
		}
		if isIgnored || entry.IsDir() || (ext != ".probate" && ext != ".yaml" && ext != ".yml") {
			return nil
		}
		text, err := os.ReadFile(path)
		if ext == ".probate" {
			for _, match := range imports.FindAllSubmatch(text, -1) {
				imported[filepath.Join(filepath.Dir(path), string(match[1]))] = true
			}
		}
		if ext == ".probate" || base == "probate"+ext || (applies.Match(text) && starts.Match(text)) {
			found = append(found, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range found {
		if !imported[path] {
			files = append(files, path)
		}
	}
	return files
}
