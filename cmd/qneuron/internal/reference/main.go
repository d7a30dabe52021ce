// Command reference writes the flag reference, docs/flags.md, from the commands' help.
package main

import (
	"log"
	"os"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/cli"
)

//go:generate go run . ../../../../docs/flags.md

func main() {
	if err := os.WriteFile(os.Args[1], []byte(cli.FormatReference()), 0o644); err != nil {
		log.Fatal(err)
	}
}
