// Command bench times whole tfsecrets processes against their peers, and prints
// Markdown tables. Arguments choose sections: files, cloud, growth, limits, redact, plan.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/sopsfile"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == serialSeedCommand {
		serialSeed(os.Args[2:])
		return
	}
	l := must(lab.New())
	defer l.Close()
	if why := l.Lacks("sops", "terraform"); why != "" {
		log.Panicf("the benchmark %s", why)
	}
	b := &bench{Lab: l, key: sopsfile.NewKey(), measurer: filepath.Join(l.Dir, "measure")}
	must(exec.Command("go", "build", "-o", b.measurer, "tfsecrets/tests/bench/measure").Output())
	b.sh = must(l.Shell("SOPS_AGE_KEY_FILE=" + b.key.Save(l.Dir)))

	wanted := func(section string) bool { return len(os.Args) == 1 || slices.Contains(os.Args, section) }
	if wanted("files") || wanted("cloud") {
		fmt.Println("| work | against | tfsecrets | peer | ratio | tfsecrets MB | peer MB | runs |\n|---|---|--:|--:|--:|--:|--:|--:|")
	}
	if wanted("files") {
		b.files()
	}
	if wanted("cloud") {
		b.seed()
		b.bootstrap()
	}
	if wanted("growth") {
		b.growth()
	}
	if wanted("limits") {
		b.directions()
		b.refusals()
	}
	if wanted("redact") {
		b.redact()
	}
	if wanted("plan") {
		b.plan()
	}
}

type bench struct {
	*lab.Lab
	sh       *lab.Shell
	key      sopsfile.Key
	measurer string
}

// sample is one run. What is in outcome must be the same on both sides.
type sample struct {
	wall    time.Duration
	peak    int64
	outcome string
}

func (s sample) ms() float64 { return s.wall.Seconds() * 1000 }
func (s sample) mb() float64 { return float64(s.peak) / 1e6 }

func (b *bench) time(sh *lab.Shell, args ...string) sample { return b.timeExit(0, sh, args...) }

// timeExit is time for a run that must end with status. Unless that is 0, the outcome is standard error.
func (b *bench) timeExit(status int, sh *lab.Shell, args ...string) (s sample) {
	report := filepath.Join(b.Dir, "report")
	r := sh.Run(b.measurer, append([]string{report}, args...)...)
	if r.Status != status {
		log.Panicf("%.200v: status %d: %.2000s", args, r.Status, r.Err)
	}
	must(fmt.Sscan(string(must(os.ReadFile(report))), &s.wall, &s.peak))
	if s.outcome = r.Out; status != 0 {
		s.outcome = r.Err
	}
	return s
}

// having stops the benchmark unless the outcome holds text count times.
func (s sample) having(count int, text string) sample {
	if got := strings.Count(s.outcome, text); got != count {
		log.Panicf("%q is there %d times, not %d: %.500s", text, got, count, s.outcome)
	}
	return s
}

func (b *bench) write(name string, data []byte) string {
	path := filepath.Join(b.sh.Dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, data, 0o700))
	return name
}

// alternate returns each side's medians. With compare, a first pair of runs
// must agree, and is not counted.
func alternate(runs int, compare bool, sides ...func() sample) []sample {
	if compare && sides[0]().outcome != sides[1]().outcome {
		log.Panic("the two sides give different results")
	}
	walls, peaks := make([][]time.Duration, len(sides)), make([][]int64, len(sides))
	for range runs {
		for i, side := range sides {
			s := side()
			walls[i], peaks[i] = append(walls[i], s.wall), append(peaks[i], s.peak)
		}
	}
	medians := make([]sample, len(sides))
	for i := range sides {
		slices.Sort(walls[i])
		slices.Sort(peaks[i])
		medians[i] = sample{wall: walls[i][runs/2], peak: peaks[i][runs/2]}
	}
	return medians
}

func row(work, against string, runs int, ours, theirs func() sample) {
	m := alternate(runs, true, ours, theirs)
	fmt.Printf("| %s | %s | %.1f ms | %.1f ms | %.2fx | %.0f | %.0f | %d |\n",
		work, against, m[0].ms(), m[1].ms(), m[1].ms()/m[0].ms(), m[0].mb(), m[1].mb(), runs)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}
