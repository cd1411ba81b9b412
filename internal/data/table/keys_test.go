package table

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"runexp/internal/data/coding"
	"runexp/internal/fault"
)

func TestKeysOverruleTheContent(t *testing.T) {
	shiftJIS, _ := japanese.ShiftJIS.NewEncoder().String("長さ,b\n1,赤\n")
	for _, c := range []struct {
		keys       coding.Keys
		text, want string
	}{
		{coding.Keys{Header: "true"}, "1,2\n3,4\n2,1\n", "1|2 / 3|4 / 2|1"},
		{coding.Keys{Header: "true"}, "A title\n1,2\n3,4\n2,1\n", "1|2 / 3|4 / 2|1"},
		{coding.Keys{Header: "false"}, "a,b\nx,p\ny,q\n", " / a|b / x|p / y|q"},
		{coding.Keys{Header: "3"}, "a,b\n1;\"2\nc;d\n3;4\n", "c|d / 3|4"},
		{coding.Keys{Header: "2"}, "a,b\nc,d\n3,4\n", "c|d / 3|4"},
		{coding.Keys{Separator: ":"}, "a:b\n1,5:2\n", "a|b / 1,5|2"},
		{coding.Keys{Separator: ","}, "1,5;2,5\n3,5;4,5\n", " / 1|5;2|5 / 3|5;4|5"},
		{coding.Keys{Separator: " "}, "3 1:2\n4 1:5\n", " / 3|1:2 / 4|1:5"},
		{coding.Keys{Encoding: "windows-1252"}, "caf\xe9,b\n1,\x80\n", "café|b / 1|€"},
		{coding.Keys{Encoding: "windows-1252"}, "\ufeffcafé,b\n1,2\n", "café|b / 1|2"},
		{coding.Keys{Encoding: "shift_jis"}, gzipped(shiftJIS), "長さ|b / 1|赤"},
		{coding.Keys{Encoding: "utf-16le"}, "a\x00,\x00b\x00\n\x001\x00,\x002\x00", "a|b / 1|2"},
	} {
		if got, err := render(strings.NewReader(c.text), Options{Keys: c.keys}); got != c.want || err != nil {
			t.Errorf("%+v on %q: got %q (%v), want %q", c.keys, c.text, got, err, c.want)
		}
	}
}

func TestAKeyThatContradictsTheFileIsRefused(t *testing.T) {
	const text = "a,b\n1,2\n3,é\n5,6\n"
	for _, c := range []struct {
		keys            coding.Keys
		text, key, want string
	}{
		{coding.Keys{Sheet: "Data"}, text, "sheet", "the file is comma-separated text"},
		{coding.Keys{Separator: ";"}, text, "separator", "the file seems to be comma-separated text"},
		{coding.Keys{Header: "false"}, text, "header", `line 1 has words above the numbers: "a" and "b"`},
		{coding.Keys{Header: "9"}, text, "header", "the file has only 4 lines"},
		{coding.Keys{Header: "2"}, "A title\n\n" + text, "header", "the next line with cells is 3"},
		{coding.Keys{Encoding: "windows-1252"}, text, "encoding", "the file is UTF-8"},
		{coding.Keys{Encoding: "utf-8"}, "a,b\n1,\xe9\n", "encoding", "f:2: the encoding is given as utf-8"},
		{coding.Keys{Decimal: ","}, arffHead, "decimal", "the file is ARFF"},
		{coding.Keys{Header: "false"}, `{"a": 1}`, "header", "the file is JSON Lines"},
		{coding.Keys{Separator: ","}, `{"a": 1, "b": 2}`, "separator", "the file is JSON Lines"},
		{coding.Keys{Header: "2"}, arffHead, "header", "the file is ARFF"},
	} {
		_, err := render(strings.NewReader(c.text), Options{Keys: c.keys})
		option, ok := errors.AsType[*OptionError](err)
		if !ok || !fault.IsInput(err) || option.Parameter != c.key || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v on %q: got %v, want %q", c.keys, c.text, err, c.want)
		}
	}
}

func TestInheritedKeysGiveWayToTheFile(t *testing.T) {
	o := Options{Inherited: coding.Keys{Sheet: "Data", Header: "3", Separator: ":"}, Names: []string{"10", "20"}}
	for _, text := range []string{"10:20\n11:19\n", "10,20\n11,19\n", "Title\n\n10:20\n11:19\n"} {
		if got, err := render(strings.NewReader(text), o); got != "10|20 / 11|19" || err != nil {
			t.Errorf("%q: got %q (%v)", text, got, err)
		}
	}
}

func TestExpectedNamesMayBeNumbers(t *testing.T) {
	for text, want := range map[string]string{"850,632\n1,2\n": "850|632 / 1|2", "0,1\n1,2\n0,1\n": " / 0|1 / 1|2 / 0|1"} {
		names := strings.Split(strings.Fields(text)[0], ",")
		if got, err := render(strings.NewReader(text), Options{Names: names}); got != want || err != nil {
			t.Errorf("%q: got %q (%v)", text, got, err)
		}
	}
}

var jsonSamples = []sample{
	{"JSON Lines", `{"a": 1.50, "b": "x\u00e9", "c": true}` + "\n\n" + `{"c": null, "a": NaN, "d\"": -2e3}`, `a|b|c|d" / 1.50|xé|true| / |||-2e3`},
	{"comments and a fence", "// exported\n```jsonl\n{\"a\":1}\n```\n", "a / 1"},
	{"a late key", strings.Repeat(`{"a":1}`+"\n", 2) + `{"a":2,"b":3}`, "a|b / 1| / 1| / 2|3"},
	{"keys that differ in their spaces", `{"a":1," a":2}` + "\n" + `{" a":3}`, "a|a (2) / 1|2 / |3"},
}

var brokenJSONSamples = []sample{
	{"nested object", `{"a":1}` + "\n" + `{"a":{"b":2}}`, `f:2: "a" holds "{\"b\":2}", and nested values are not supported`},
	{"nested list", `{"a":[1,2]}`, `f:1: "a" holds "[1,2]"`},
	{"a key twice", `{"a":1,"a":2}`, `the key "a" comes twice`},
	{"cut", `{"a":1}` + "\n" + `{"a":1,"b`, "f:2: JSON Lines has one whole object on each line"},
	{"an object on many lines", "{\n\"a\": 1\n}", "f:1: JSON Lines has one whole object"},
	{"two objects on a line", `{"a":1}{"a":2}`, "f:1: JSON Lines has one whole object"},
	{"no object", `{"a":1}` + "\n[1]", "f:2: JSON Lines has one whole object"},
}

func TestJSONLines(t *testing.T) {
	checkReads(t, jsonSamples)
	checkRefusals(t, brokenJSONSamples)
	late := strings.Repeat(`{"a":1}`+"\n", 20_000) + `{"b":3}`
	if _, err := render(strings.NewReader(late), Options{Streamed: true}); err == nil || !strings.Contains(err.Error(), `f:20001: the key "b" is not in the first lines`) {
		t.Errorf("a late key in a stream: %v", err)
	}
}

func TestArchives(t *testing.T) {
	const text, want = "a,b\n1,2\n", "a|b / 1|2"
	checkReads(t, []sample{
		{"one table", zipped(t, "data.csv", text), want},
		{"with papers", zipped(t, "d/", "", "d/README.txt", "Read me", "d/data.txt", text, "__MACOSX/d/._data.txt", "x"), want},
		{"JSON Lines", zipped(t, "d", `{"a":1,"b":2}`), want},
		{"LIBSVM from nan on", zipped(t, "d", "1 1:nan 2:3\n0 2:4\n"), "label|feature 1|feature 2 / 1|nan|3 / 0|0|4"},
		{"LIBSVM", zipped(t, "d", "1 1:2\n"), "label|feature 1 / 1|2"},
		{"a workbook", zipped(t, "d.xlsx", workbookOf(t, "", `<row><c t="str"><v>a</v></c></row><row><c><v>1</v></c></row>`)), "a / 1"},
	})
	checkRefusals(t, []sample{
		{"several", zipped(t, "train.csv", text, "test.csv", text), `several files, "train.csv" and "test.csv"`},
		{"none", zipped(t, "README.md", text), `holds "README.md", but no table`},
		{"an archive within", zipped(t, "d.zip", zipped(t, "d.csv", text)), "no table that can be read"},
		{"unpacked size", zipped(t, "d.csv", strings.Repeat(text, 5<<20)), "unpacks to more than"},
		{"packed twice", zipped(t, "d.gz", gzipped("a,b\n"+strings.Repeat(strings.Repeat("1", 1<<20)+",1\n", 20))), "unpacks to more than"},
	})
}
