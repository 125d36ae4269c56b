package hotpotqa

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const good = `{"question":"Who?","answer":"Åsa","context":[["A",["One."," Two."]],["B",[]]],"level":"hard","_id":"a"}`

func load(t *testing.T, text string) ([]Record, error) {
	path := filepath.Join(t.TempDir(), "data.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, 1)
}

func TestASavedFileReadsAsACleanOne(t *testing.T) {
	want := []Record{{"a", "Who?", "Åsa", []Paragraph{{"A", "One. Two."}, {"B", ""}}}}
	for _, text := range []string{"[" + good + "]", "\ufeff[\r\n" + good + "\r\n]\r\n"} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestAnErrorNamesItsRecord(t *testing.T) {
	second := func(old, with string) string {
		return "[" + good + "," + strings.NewReplacer(old, with, `"a"`, `"b"`).Replace(good) + "]"
	}
	for text, want := range map[string]string{
		second(`"Who?"`, `" "`):        `record 2 (_id "b"): question is missing`,
		second(`"Åsa"`, `7`):           `record 2 (_id "b"): /answer has the wrong type`,
		second(`["B",[]]`, `["B"]`):    `record 2 (_id "b"): /context/1: a paragraph must be`,
		second(`[]]`, `"text"]`):       `record 2 (_id "b"): /context/1: a paragraph must be`,
		second(`"B"`, `null`):          `record 2 (_id "b"): /context/1: a paragraph needs a title`,
		second(`,["B",[]]`, ``):        `record 2 (_id "b"): context needs at least two`,
		second(`Å`, "\xc5"):            `record 2: it is not valid JSON`,
		second(`"level"`, `"answer"`):  `record 2: it is not valid JSON`,
		"[" + good + "," + good + "]":  `record 2 (_id "a"): record 1 has the same _id`,
		"[" + good + "," + good[:30]:   `record 2: it is not valid JSON`,
		"[" + good + ",7]":             `record 2: it must be an object`,
		"[" + good + "][" + good + "]": `after record 1`,
		good:                           `one JSON array`,
		"[]":                           `no records`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestScores(t *testing.T) {
	if !Exact("The U.S. Navy", "us navy") || Exact("Navy", "US Navy") || !Contains("It is the US Navy.", "US navy") || Contains("nobody", "no") {
		t.Error("answers are matched wrongly")
	}
	if got := F1("red red fox", "red dog"); got != 0.4 {
		t.Errorf("F1 is %v", got)
	}
}
