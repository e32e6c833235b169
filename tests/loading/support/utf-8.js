console.log("script café");
