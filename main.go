// Etctl is a prompt and inspector for an entity engine modelled on ET.
package main

import (
	"os"

	"github.com/etctl/etctl/cmd"
)

func main() { os.Exit(cmd.Main(os.Args[1:])) }
