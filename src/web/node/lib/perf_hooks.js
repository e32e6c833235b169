// https://nodejs.org/api/perf_hooks.html

module.exports = { performance, PerformanceEntry, PerformanceMark, PerformanceMeasure };
