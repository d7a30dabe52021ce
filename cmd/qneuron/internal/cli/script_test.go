package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/internal/ibmtest"
)

func TestMain(m *testing.M) {
	testscript.Main(withService{m}, map[string]func(){"qneuron": func() { os.Exit(Main()) }})
}

// withService runs the tests with the IBM account of the environment replaced by a loopback
// server, so that no documented command can reach the real service.
type withService struct{ *testing.M }

func (m withService) Run() int {
	server := startService()
	defer server.Close()
	for name, value := range server.Environment() {
		cobra.CheckErr(os.Setenv(name, value))
	}
	return m.M.Run()
}

// startService serves the demo device under the name ibm_fez.
func startService() *ibmtest.Server {
	conf, err := os.ReadFile("../../../../examples/data/conf_demo.json")
	cobra.CheckErr(err)
	props, err := os.ReadFile("../../../../examples/data/props_demo.json")
	cobra.CheckErr(err)
	return ibmtest.Start(conf, props)
}

// TestScripts runs the files of testdata/script, in which $DATA is examples/data.
func TestScripts(t *testing.T) {
	data, err := filepath.Abs("../../../../examples/data")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			server := startService()
			env.Defer(server.Close)
			for name, value := range server.Environment() {
				env.Setenv(name, value)
			}
			return nil
		},
	})
}
