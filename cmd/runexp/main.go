// Command runexp trains small neural nets many times over, and says which design is better.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"runexp/internal/fault"
	"runexp/internal/memory"
	"runexp/internal/suggest"
	"runexp/nn"
)

// version is set for releases, with -ldflags "-X main.version=...".
var version string

// errCheckFailed ends a command that has already printed what failed.
var errCheckFailed = errors.New("a check failed")

// The exit statuses.
const (
	exitDone        = 0
	exitCheckFailed = 1
	exitBadInput    = 2
	exitFailure     = 3
	exitRoundDue    = 4
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

func main() {
	memory.TuneCollector()
	// By default, a write to an output whose reader has gone ends the process. Now the write just fails.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit status. Every error is printed here, as one
// line that gives the place, the cause and the way out: "runexp: file:line: cause; hint".
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out := &checkedWriter{w: stdout}
	err := dispatch(ctx, args, out, stderr)
	noOtherFailure := err == nil || errors.Is(err, errCheckFailed) || errors.Is(err, out.err)
	if out.err != nil && noOtherFailure {
		if errors.Is(out.err, syscall.EPIPE) {
			return exitBrokenPipe // The reader, such as head, has seen enough, and wants no message.
		}
		err = fmt.Errorf("cannot write to standard output: %w", out.err)
	}
	status := exitFailure
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled) || ctx.Err() != nil:
		fmt.Fprintln(stderr, "runexp: interrupted")
		return exitInterrupted
	case errors.Is(err, errCheckFailed):
		status = exitCheckFailed
	case dueRound(err) > 0:
		status = exitRoundDue
	case fault.IsInput(err):
		status = exitBadInput
	}
	fmt.Fprintf(stderr, "runexp: %v\n", err)
	return status
}

// dispatch hands the arguments to their command. Whatever fails before that starts is bad usage.
func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	kernel, err := nn.Kernel()
	if err != nil {
		return fault.Input("%w", err)
	}
	root := rootCommand(kernel)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root, args)
	started := false
	noteStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started && !fault.IsInput(err) {
		return fault.Input("%w; see %q", err, cmd.CommandPath()+" --help")
	}
	return err
}

// noteStart makes cmd and all commands below it set *started as they start.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}

func rootCommand(kernel string) *cobra.Command {
	root := &cobra.Command{
		Use:   "runexp SPEC...",
		Short: "Find out whether one small neural net really is better than another",
		Long: `runexp trains every design of a spec many times, writes results/<name>/, and says which
differences between the designs are more than luck.`,
		Example: `  runexp init > tutorial.yaml && runexp tutorial.yaml
  runexp init plants.csv > plants.yaml && runexp plants.yaml
  runexp plants.yaml --set runs=100 --set 'sweep.eta=[0.001, 0.01]'`,
		Version:       fmt.Sprintf("%s (%s/%s, kernel set %s)", release(), runtime.GOOS, runtime.GOARCH, kernel),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addRun(root)
	outlastOutput(root)
	root.AddCommand(
		initCommand(), reportCommand(), compareCommand(), predictCommand(), exportCommand(),
		stepsCommand(), checkCommand(), splitsCommand(), submitCommand(), slurmJobCommand(), mergeCommand(), schemaCommand(),
	)
	root.Args = specArguments
	root.SetVersionTemplate("runexp {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

// outlastOutput makes cmd go on when its standard output fails, so that the specs after the first
// still get their results. The failure is reported at the end, by [execute].
func outlastOutput(cmd *cobra.Command) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.SetOut(unfailingWriter{cmd.OutOrStdout()})
		return run(cmd, args)
	}
}

// release returns the version that the linker or the go command recorded.
func release() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}

// specArguments tells a misspelt command from a spec, since both stand in the same place.
func specArguments(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fault.Input(`name a spec to run; "runexp init > tutorial.yaml" writes one, and "runexp --help" lists the commands`)
	}
	word := args[0]
	if exists(word) || strings.ContainsAny(word, `./\`) {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	hint := suggest.Hint(word, names)
	switch {
	case exists(word + ".yaml"):
		hint = fmt.Sprintf("; did you mean %q?", word+".yaml")
	case word == "run" || word == "train":
		hint = `; a spec runs with "runexp SPEC"`
	case word == "version":
		hint = `; did you mean "--version"?`
	case hint == "":
		hint = `; see "runexp --help"`
	}
	return fault.Input("%q is neither a command nor a file%s", word, hint)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// suggestFlag names the nearest flag to an unknown one.
func suggestFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if name, ok := suggest.Nearest(unknown.GetSpecifiedName(), names); ok {
		return fault.Input("%w; did you mean --%s?", err, name)
	}
	return err
}

// A checkedWriter remembers its first failure, which help texts and tables would otherwise swallow.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.w.Write(p)
	}
	return n, c.err
}

// An unfailingWriter hides the failures of w.
type unfailingWriter struct{ w io.Writer }

func (u unfailingWriter) Write(p []byte) (int, error) {
	_, _ = u.w.Write(p)
	return len(p), nil
}
