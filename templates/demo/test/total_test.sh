expect_total "one line" 7.00 'Coffee,2,3.50'
expect_total "several lines" 9.25 'Coffee,2,3.50\nScone,1,2.25'
