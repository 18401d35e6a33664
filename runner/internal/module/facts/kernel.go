package facts

import (
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// kernelArguments gives two views: cmdline keeps the last value of a repeated name, and proc_cmdline a list of them.
func (p *probe) kernelArguments() any {
	quoted := false
	words := strings.FieldsFunc(p.read("/proc/cmdline"), func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	})
	if len(words) == 0 {
		return nil
	}
	last, every := value.NewMap(), value.NewMap()
	for _, word := range words {
		name, text, hasValue := strings.Cut(word, "=")
		var v any = true
		if hasValue {
			v = text
		}
		last.Set(name, v)
		if earlier, ok := every.Get(name); ok && hasValue {
			v = value.NewList(append(value.Listify(earlier), v)...)
		}
		every.Set(name, v)
	}
	return value.NewMap("cmdline", last, "proc_cmdline", every)
}

func (p *probe) load() any {
	words := strings.Fields(p.read("/proc/loadavg"))
	if len(words) < 3 {
		return nil
	}
	averages := value.NewMap()
	for i, span := range []string{"1m", "5m", "15m"} {
		average, _ := strconv.ParseFloat(words[i], 64)
		averages.Set(span, average)
	}
	return one("loadavg", averages)
}

func (p *probe) uptime() any {
	if text := p.read("/proc/uptime"); text != "" {
		return one("uptime_seconds", atoi(before(text, ".")))
	}
	return nil
}

func (p *probe) memory() any {
	info := pairs(p.lines("/proc/meminfo"), ":")
	if len(info) == 0 {
		return nil
	}
	mb := func(name string) int { return atoi(firstWord(info[name])) / 1024 }
	total, free, swap, swapFree := mb("MemTotal"), mb("MemFree"), mb("SwapTotal"), mb("SwapFree")
	reclaimable := free + mb("Cached") + mb("Buffers")
	return value.NewMap("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swap, "swapfree_mb", swapFree, "memory_mb", value.NewMap(
		"real", value.NewMap("total", total, "used", total-free, "free", free),
		"nocache", value.NewMap("free", reclaimable, "used", total-reclaimable),
		"swap", value.NewMap("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb("SwapCached")),
	))
}
