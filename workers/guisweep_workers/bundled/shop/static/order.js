const track = document.getElementById("track");

async function trackParcel() {
  const tracking = await ask("GET", `/orders/${track.dataset.order}/tracking`);
  if (!tracking) return;
  // Planted (track_collection): an order that is collected has no carrier.
  notify(`Call ${tracking.carrier.hotline} to reach ${tracking.carrier.name}.`);
}

track.addEventListener("click", trackParcel);
