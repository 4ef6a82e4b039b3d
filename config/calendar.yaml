# When DeepSeek's peak prices apply. Every other hour is off-peak ("valley").
checked: 2026-12-31
sources:
  - https://api-docs.deepseek.com/quick_start/pricing/
  # The State Council's dates, as this project carries them in 2026.json and 2027.json.
  - https://github.com/NateScarlet/holiday-cn

# Beijing, which has no summer time. Hours and dates below are in this zone.
utcOffsetHours: 8

# A rule holds from its instant until the next one. Before the first, prices were flat.
rules:
  - { from: 2026-08-16T16:00Z, hours: [[9, 12], [14, 18]], weekends: true, holidays: true }
  - { from: 2026-08-22T16:00Z, hours: [[9, 12], [14, 18]], weekends: false, holidays: true }
  # The exact instant is unknown and changes nothing: the next holiday was 2026-09-25.
  - { from: 2026-09-18T16:00Z, hours: [[9, 12], [14, 18]], weekends: false, holidays: false }

# Make-up working days fall on weekends and stay off-peak, so they change no price.
years:
  2026:
    holidays:
      - { name: New Year, first: 2026-01-01, last: 2026-01-03 }
      - { name: Spring Festival, first: 2026-02-15, last: 2026-02-23 }
      - { name: Qingming, first: 2026-04-04, last: 2026-04-06 }
      - { name: Labour Day, first: 2026-05-01, last: 2026-05-05 }
      - { name: Dragon Boat, first: 2026-06-19, last: 2026-06-21 }
      - { name: Mid-Autumn, first: 2026-09-25, last: 2026-09-27 }
      - { name: National Day, first: 2026-10-01, last: 2026-10-07 }
    makeUpDays: [2026-01-04, 2026-02-14, 2026-02-28, 2026-05-09, 2026-09-20, 2026-10-10]
  2027:
    holidays:
      - { name: New Year, first: 2027-01-01, last: 2027-01-03 }
      - { name: Spring Festival, first: 2027-02-05, last: 2027-02-13 }
      - { name: Qingming, first: 2027-04-03, last: 2027-04-05 }
      - { name: Labour Day, first: 2027-05-01, last: 2027-05-05 }
      - { name: Dragon Boat, first: 2027-06-09, last: 2027-06-09 }
      - { name: Mid-Autumn, first: 2027-09-15, last: 2027-09-15 }
      - { name: National Day, first: 2027-10-01, last: 2027-10-07 }
    makeUpDays: [2027-01-31, 2027-02-14, 2027-05-08, 2027-09-26, 2027-10-09]
