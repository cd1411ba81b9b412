// Command library prints the seconds that the Go API takes for a job whose data is in memory. It writes no file.
//
//	library SPEC         trains a spec
//	library MODEL ROWS   predicts so many made-up rows of numbers, on one core
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"runexp/experiment"
	"runexp/experiment/model"
	"runexp/experiment/spec"
)

func main() {
	var job func()
	switch len(os.Args) {
	case 2:
		job = training(os.Args[1])
	case 3:
		job = predicting(os.Args[1], must(strconv.Atoi(os.Args[2])))
	default:
		log.Fatal("usage: library SPEC, or library MODEL ROWS")
	}
	start := time.Now()
	job()
	fmt.Println(time.Since(start).Seconds())
}

func training(path string) func() {
	plan := must(must(spec.Load(path, nil)).Bind(context.Background()))
	return func() { must(experiment.Run(context.Background(), plan, experiment.Options{})) }
}

func predicting(path string, rows int) func() {
	m := must(model.Load(path))
	inputs, outputs := make([]float64, rows*len(m.Schema().Inputs)), make([]float64, rows*m.Outputs())
	for i := range inputs {
		inputs[i] = rand.NormFloat64()
	}
	return func() { m.PredictRows(inputs, outputs) }
}

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}
