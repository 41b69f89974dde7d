// Give each recorded explorer its sliders. tools/record_explorers.py describes a recording.

const WIDEST_TILE = 270;

function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function address(picture) {
  return `${document.documentElement.dataset.content_root}_explorers/${picture.name}`;
}

function start(explorer) {
  const { controls, fixed, frames } = JSON.parse(explorer.querySelector("script").textContent);
  const sliders = controls.map(({ labels, first }) =>
    element("input", { type: "range", min: 0, max: labels.length - 1, value: first }),
  );
  const readouts = controls.map(() => element("output"));
  const pictures = element("div", { className: "pictures" });
  const caption = element("p", { className: "says", ariaLive: "polite" });

  function frameAt(positions) {
    const place = positions.reduce((sum, position, i) => sum * controls[i].labels.length + position, 0);
    return frames[place];
  }

  function positions() {
    return sliders.map((slider) => slider.valueAsNumber);
  }

  function show() {
    positions().forEach((position, i) => {
      readouts[i].value = sliders[i].ariaValueText = controls[i].labels[position];
    });
    const frame = frameAt(positions());
    // The same elements get new addresses, so each keeps its old picture until the new one is there.
    const images = frame.pictures.map((picture, i) => {
      const image = pictures.children[i] ?? element("img", { alt: "" });
      image.classList.toggle("tile", picture.width <= WIDEST_TILE);
      return Object.assign(image, { src: address(picture), width: picture.width, height: picture.height });
    });
    pictures.replaceChildren(...images);
    caption.textContent = frame.caption;
  }

  // Fetch what one slider can reach, as soon as the reader takes hold of it.
  function fetchAhead(i) {
    controls[i].labels.forEach((_, position) => {
      for (const picture of frameAt(positions().with(i, position)).pictures) {
        new Image().src = address(picture);
      }
    });
  }

  const rows = sliders.map((slider, i) => {
    slider.addEventListener("input", show);
    slider.addEventListener("focus", () => fetchAhead(i));
    slider.addEventListener("pointerdown", () => fetchAhead(i));
    return element("label", {}, [element("span", {}, [controls[i].name]), slider, readouts[i]]);
  });
  const others = fixed.length ? `, and can also set: ${fixed.join(", ")}` : "";
  const note = `These pictures were drawn beforehand. In the notebook you work with the live code${others}.`;
  explorer.replaceChildren(
    element("div", { className: "controls" }, rows),
    pictures,
    caption,
    element("p", { className: "aside" }, [note]),
  );
  show();
}

document.querySelectorAll(".explorer").forEach(start);
