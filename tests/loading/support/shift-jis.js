console.log("script ˆê——•\");
