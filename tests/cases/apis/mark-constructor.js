const mark = new PerformanceMark("apart", { startTime: 3, detail: [1] });
console.log(mark.name, mark.entryType, mark.startTime, mark.detail[0], performance.getEntriesByName("apart").length);
