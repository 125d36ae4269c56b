package evaluate

import (
	"strings"
	"testing"
)

func stream(t *testing.T, in string) (out, report string, err error) {
	e, _ := New(Config{Name: "lexical"})
	var verdicts, figures strings.Builder
	err = Stream(t.Context(), e, strings.NewReader(in), &verdicts, &figures)
	return verdicts.String(), figures.String(), err
}

const accepted = `{"id":9007199254740993,"claim":"aa","evidence":"aa","family":"x"}` + "\n"

func TestStreamKeepsIDsAndReadsFilesAsPeopleSaveThem(t *testing.T) {
	const want = `{"id":9007199254740993,"verdict":"supported","reason":"the claim appears word for word in the quotes"}` + "\n"
	for _, in := range []string{accepted, "\uFEFF" + strings.ReplaceAll(accepted, "\n", "\r\n\r\n"), strings.TrimSpace(accepted)} {
		if out, report, err := stream(t, in); out != want || report != "" || err != nil {
			t.Errorf("%q gives %q, %q, %v", in, out, report, err)
		}
	}
}

func TestStreamNamesABadLineAndKeepsEarlierVerdicts(t *testing.T) {
	for _, line := range []string{`{"claim":"a"}`, `claim,evidence`, `{"claim":1,"evidence":"a"}`, `{"claim":"a","evidence":"a","label":"yes"}`, "{\"claim\":\"\xff\",\"evidence\":\"a\"}"} {
		if out, _, err := stream(t, accepted+line); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || strings.Count(out, "\n") != 1 {
			t.Errorf("%s gives %q, %v", line, out, err)
		}
	}
}

func TestStreamReportsQuality(t *testing.T) {
	pairs := func(n int, evidence, label string) string {
		return strings.Repeat(`{"claim":"aa","evidence":"`+evidence+`","label":"`+label+`"}`+"\n", n)
	}
	_, report, err := stream(t, pairs(60, "aa", "supported")+pairs(20, "aa", "contradicted")+pairs(40, "bb", "supported")+pairs(180, "bb", "incomplete"))
	// The intervals are near those of the normal approximation: 0.6 ± 0.096 and 0.1 ± 0.042.
	for _, want := range []string{
		"TP 60, FP 20, FN 40, TN 180", "precision         0.7500", "recall            0.6000  [0.5", "F1                0.6667",
		"false acceptance  0.1000  [0.0", "false rejection   0.4000",
	} {
		if err != nil || !strings.Contains(report, want) {
			t.Errorf("%v: no %q in\n%s", err, want, report)
		}
	}
	if _, report, _ = stream(t, pairs(1, "aa", "supported")); !strings.Contains(report, "false acceptance  undefined") {
		t.Error(report)
	}
}
