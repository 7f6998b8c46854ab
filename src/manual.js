for (const link of document.querySelectorAll(".docblock a[href*='.md']")) {
    const [, page, anchor] = link.getAttribute("href").match(/([\w-]+)\.md(.*)/);
    link.setAttribute("href", `../${page.toLowerCase().replace("-", "_")}/index.html${anchor}`);
}
// rustdoc does not copy the chart, whose figures are in the table below it.
document.querySelector(".docblock img")?.remove();
