package cli

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
)

// shardFlag is --shard I/N. Its zero value selects everything.
type shardFlag struct{ index, count int }

func (s *shardFlag) register(cmd *cobra.Command, items string) {
	cmd.Flags().Var(s, "shard", "run only part `I/N` of the "+items+", with I from 0; the parts' rows in order are those of the whole")
}

func (s *shardFlag) Type() string   { return "shard" }
func (s *shardFlag) String() string { return "" }

func (s *shardFlag) Set(text string) error {
	const maxShards = 1_000_000
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.index, &s.count); err != nil || s.index < 0 || s.index >= s.count || s.count > maxShards {
		return fmt.Errorf("expected INDEX/COUNT, such as 0/8, with INDEX from 0 to COUNT-1 and COUNT at most %d", maxShards)
	}
	return nil
}

// selectRange returns the shard's consecutive range of itemCount items. If the command samples
// shots, every shard needs the same seed.
func (s *shardFlag) selectRange(cmd *cobra.Command, itemCount, shotCount int) (first, end int, err error) {
	switch {
	case s.count == 0:
		return 0, itemCount, nil
	case s.count > itemCount:
		return 0, 0, fmt.Errorf("--shard %d/%d: there are more shards than the %d rows to divide", s.index, s.count, itemCount)
	case shotCount > 0 && !cmd.Flags().Changed("seed"):
		return 0, 0, errors.New("--shard needs --seed, the same for every shard")
	}
	return int(int64(itemCount) * int64(s.index) / int64(s.count)), int(int64(itemCount) * int64(s.index+1) / int64(s.count)), nil
}

// addThreadsFlag adds --threads to root and all its commands.
func addThreadsFlag(root *cobra.Command) {
	root.PersistentFlags().Func("threads", "use this `number` of threads (default: one per core); no result depends on it", func(text string) error {
		const maxThreads = 4096
		count, err := strconv.Atoi(text)
		if err != nil || count < 0 || count > maxThreads {
			return fmt.Errorf("expected an integer from 1 to %d, or 0 for the default", maxThreads)
		}
		runtime.GOMAXPROCS(count)
		return nil
	})
}
