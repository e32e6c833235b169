new Worker('support/absent.js').onerror = (event) => console.log(event.type, event instanceof ErrorEvent);
