package main

import (
	"os"
	"path/filepath"
	"strings"
)

// recordedArgs leaves out the flags that say only where results go and how the
// job runs, so that they change neither a report nor a saved model.
func recordedArgs(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		if len(name) > 2 && name[0] == '-' && name[1] != '-' {
			name, joined = name[:2], true
		}
		switch name {
		case "-o", "--output", "--export", "--figures", "--threads":
			if !joined {
				i++
			}
		case "-q", "--quiet", "-v", "--verbose":
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}

// reportedCommands returns the commands that lead to this job's report, one a line.
func (j *job) reportedCommands() string {
	args := recordedArgs(j.args)
	if bare := len(args) == 2 && args[0] == "report"; bare && j.earlier != "" {
		return j.earlier
	}
	return j.afterEarlier(args)
}

// savedCommands returns the commands that lead to this job's fit. A saved model does not reveal the inputs' folders.
func (j *job) savedCommands() string {
	args := recordedArgs(j.args)
	for i, arg := range args {
		flag, path := "", arg
		if name, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(name, "--") {
			flag, path = name+"=", value
		}
		if _, err := os.Stat(path); err == nil {
			args[i] = flag + filepath.Base(path)
		}
	}
	return j.afterEarlier(args)
}

// afterEarlier spells a command as a shell reads it, below those of the model that the job began from.
func (j *job) afterEarlier(args []string) string {
	line := "nmfreport"
	for _, arg := range args {
		line += " " + shellWord(arg)
	}
	return strings.TrimPrefix(j.earlier+"\n"+line, "\n")
}

func shellWord(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\r\n'\"\\$`!*?[]{}()<>|&;#~") {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
