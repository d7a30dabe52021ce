package dataset_test

import (
	"fmt"
	"log"

	"github.com/qneuron/qneuron/dataset"
)

func ExampleVector() {
	for _, literal := range []string{"+--+", "1,-1,-1,1", "0110", "6/4", "1,-1,2,1"} {
		v, err := dataset.Vector(literal)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(v)
	}
	// Output:
	// +--+
	// +--+
	// +--+
	// +--+
	// "1,-1,2,1":1:6: "2" is not 1 or -1, nor 0 or 1 as in a truth table
}

func ExampleLabelled() {
	set, err := dataset.Labelled("testdata/bars.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Grey)
	fmt.Println(set.Vectors, set.Labels)
	// Output:
	// values of 8 or more are -1, the rest +1
	// [--++ ++-- -+-+ +-+-] [row row column column]
}
