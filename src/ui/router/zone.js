const keep = (name, value) => (document.cookie = `${name}=${value}; Path=/; Max-Age=31536000; SameSite=Lax`);
keep("sendoff_zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
document.addEventListener("click", ({ target }) => {
  if (target.dataset?.utc === undefined) return;
  keep("sendoff_utc", target.dataset.utc);
  location.reload();
});
