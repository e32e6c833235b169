console.log("script ฤใบร");
