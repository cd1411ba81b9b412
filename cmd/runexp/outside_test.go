//go:build unix

package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func (w workspace) table(text string) [][]string {
	w.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	w.must(err)
	return rows
}

// ownAnswers trains a net on five folds, and returns its predictions as the lines of an outside model's file.
func (w workspace) ownAnswers() []string {
	w.exec(exitDone, "runexp", "s.yaml", "--out", "own")
	runOf := map[string]string{}
	for _, row := range w.table(w.exec(exitDone, "runexp", "splits", "s.yaml")) {
		if row[2] == "test" {
			runOf[row[1]] = row[0]
		}
	}
	runOf["row"] = "run"
	var lines []string
	for _, row := range w.table(w.read("own/predictions.csv")) {
		lines = append(lines, runOf[row[0]]+","+strings.Join(row, ","))
	}
	return lines
}

// beside runs the spec with an outside model whose file has some lines.
func (w workspace) beside(status int, lines []string, args ...string) string {
	w.Helper()
	w.must(os.WriteFile(filepath.Join(w.dir, "given.csv"), []byte(strings.Join(lines, "\n")+"\n"), 0o666))
	return w.exec(status, "runexp", append([]string{"s.yaml", "--out", "both", "--set", "designs={copy: {predictions: given.csv}, net: {}}"}, args...)...)
}

const fiveFolds = "data: iris\nfolds: 5\nruns: 5\nmax_epochs: 10\neta: 0.02\n"

func TestOwnAnswersFedBackGiveTheSameFigures(t *testing.T) {
	for _, task := range []string{
		"metric: [log_loss, auc, average_precision, balanced_error]\ndecision: {class: virginica, at: 0.2}",
		"target: petal_width", "target: [petal_width, sepal_width]",
	} {
		w := newWorkspace(t, fiveFolds+task)
		w.wantWords(w.beside(exitDone, w.ownAnswers()), "no validation rows", "model.json holds net")
		comparisons := w.table(w.read("both/comparisons.csv"))[1:]
		for _, row := range comparisons {
			if row[0] != "copy" || row[3] != "0" || row[6] != "1" {
				t.Errorf("%s: got %q", task, row)
			}
		}
		if len(comparisons) < 4 {
			t.Errorf("%s: only %q are compared", task, comparisons)
		}
		w.exec(exitDone, "runexp", "report", "both")
	}
}

func TestAnOutsideModelCanWinButIsNeverTheModel(t *testing.T) {
	w := newWorkspace(t, fiveFolds)
	lines := []string{"Row;Run;Prediction"}
	for _, row := range w.table(w.exec(exitDone, "runexp", "splits", "s.yaml"))[1:] {
		number, _ := strconv.Atoi(row[1])
		if row[2] != "training" {
			lines = append(lines, row[1]+";"+row[0]+";"+[]string{"Setosa", "versicolor", "virginica"}[(number-1)/50])
		}
	}
	w.wantWords(w.beside(exitDone, lines, "--set", "eta=0"), "**Use copy.** It is the outside model in given.csv.", "model.json holds net", "never becomes the model")
	w.wantWords(w.beside(exitBadInput, lines, "--set", "metric=auc"), "given.csv has no columns score_CLASS")
	w.wantWords(w.beside(exitBadInput, slices.Delete(lines, 1, 2)), "a validation row of run 0; it needs every validation row, or none")
}

// Less 1, the scores rank the rows as before, but are no probabilities.
func TestNegativeScoresOnlyRank(t *testing.T) {
	w := newWorkspace(t, fiveFolds+"metric: [auc, log_loss]")
	rows := w.table(strings.Join(w.ownAnswers(), "\n"))
	lines := []string{strings.Join(rows[0], ",")}
	for _, row := range rows[1:] {
		for i := range row {
			if strings.HasPrefix(rows[0][i], "score_") {
				score, _ := strconv.ParseFloat(row[i], 64)
				row[i] = strconv.FormatFloat(score-1, 'g', -1, 64)
			}
		}
		lines = append(lines, strings.Join(row, ","))
	}
	w.beside(exitDone, lines)
	differences := map[string]string{}
	for _, row := range w.table(w.read("both/comparisons.csv"))[1:] {
		differences[row[2]] = row[3]
	}
	if differences["auc"] != "0" || differences["log_loss"] != "" || differences["regression_error"] != "" {
		t.Errorf("the differences are %q", differences)
	}
	w.wantWords(w.beside(exitBadInput, lines, "--set", "metric=log_loss"), "given.csv:2: a score is negative")
}

func TestBadOutsideFilesAreRefused(t *testing.T) {
	w := newWorkspace(t, fiveFolds)
	good := w.ownAnswers()
	changed := func(line, column int, cell string) []string {
		lines, cells := slices.Clone(good), strings.Split(good[line-1], ",")
		cells[column] = cell
		lines[line-1] = strings.Join(cells, ",")
		return lines
	}
	for want, lines := range map[string][]string{
		"has no answer for row 7, a test row of run":          slices.Delete(slices.Clone(good), 7, 8),
		"given.csv:152: row 3 of run":                         append(slices.Clone(good), good[3]),
		`given.csv:5: the data has no class "rose", only`:     changed(5, 3, "rose"),
		`given.csv:6: score_setosa must be a number, not "x"`: changed(6, 4, "x"),
		`given.csv:7: row must be a whole number`:             changed(7, 1, "1.5"),
		`given.csv:8: row 151 is not a test or validation`:    changed(8, 1, "151"),
		`needs the column "run"`:                              changed(1, 0, "fold"),
		`needs the column "score_virginica"`:                  changed(1, 6, "virginica"),
	} {
		w.wantWords(w.beside(exitBadInput, lines), want)
	}
	w.wantWords(w.beside(exitBadInput, good, "--set", "seed=2", "--dry-run"), "given.csv:", "this file was made for other splits")
	w.wantWords(w.exec(exitDone, "runexp", "splits", "s.yaml", "--set", "designs={later: {predictions: absent.csv}, net: {}}"), "0,1,")
}
