"use strict";
const matrix = document.getElementById("matrix");
const filter = document.getElementById("filter");
const tasks = [...matrix.tHead.rows[0].cells].slice(1);

filter.hidden = false;
filter.addEventListener("input", () => {
  for (const row of matrix.tBodies[0].rows) {
    row.hidden = !row.querySelector("p").textContent.includes(filter.value.trim());
  }
});

// A list of hosts that a link leads to may be folded away.
addEventListener("hashchange", () => {
  const list = document.getElementById(location.hash.slice(1));
  for (let fold = list?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  list?.scrollIntoView();
});

// A cell may span several tasks, so the pointer's place says which is meant.
matrix.addEventListener("mousemove", ({ target, clientX }) => {
  if (target.tagName === "TD") {
    const first = tasks[0].getBoundingClientRect();
    target.title = tasks[Math.floor((clientX - first.left) / first.width)]?.title ?? "";
  }
});
